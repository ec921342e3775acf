"""The standings as anyone may see them. They are made in the background, so no viewer waits."""

from __future__ import annotations

import dataclasses
import gzip
import hashlib
import time
from dataclasses import dataclass
from pathlib import Path

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from arena.contest.finals import final_of
from arena.contest.office import Office
from arena.results.standings import Standings
from arena.store.index import read_index
from arena.store.run import Run
from arena.web.links import ContestLinks
from arena.web.overview import Overview
from arena.web.rendering import render

_BUSY_SHARE = 0.15


@dataclass(frozen=True)
class Ready:
    """An answer that is the same for everyone."""

    plain: bytes
    packed: bytes
    tag: str
    kind: str

    @staticmethod
    def of(content: bytes, kind: str) -> Ready:
        tag = hashlib.sha256(content).hexdigest()[:16]
        return Ready(content, gzip.compress(content, 5), f'W/"{tag}"', kind)

    def answer(self, request: Request) -> Response:
        headers = {"ETag": self.tag, "Vary": "Accept-Encoding"}
        if request.headers.get("if-none-match") == self.tag:
            return Response(None, 304, headers)
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return Response(self.plain, 200, headers, self.kind)
        return Response(self.packed, 200, headers | {"Content-Encoding": "gzip"}, self.kind)


class Board:
    overview: Overview
    page: Ready
    json: Ready

    def __init__(self, office: Office) -> None:
        self._office = office
        self.identity = hashlib.sha256(office.final_hash.encode()).hexdigest()[:16]
        self.final: Overview | None = None
        self.playing = False
        self._made_from: tuple[object, ...] = ()
        self._due = 0.0
        self.refresh()

    def refresh(self) -> None:
        if (started := time.monotonic()) < self._due:
            return
        office, final = self._office, final_of(self._office.run)
        with read_index(office.run, lambda problem: None) as index:
            log_end = index.log_end
        files = sorted((f.name, f.stat().st_size) for f in _files_that_tell(final))
        facts = (log_end, files, office.members(), [*office.desk.teams()], office.settings())
        self.playing = facts[:2] != self._made_from[:2] and bool(self._made_from)
        if facts == self._made_from:
            return
        self.overview = overview = self._overview_of(office.run)
        self.final = self._overview_of(final) if final else None
        text = render(
            "standings", ContestLinks(), overview=overview, history=None, identity=self.identity
        )
        self.page = Ready.of(text.encode(), "text/html")
        self.json = Ready.of(msgspec.json.encode(overview.result.to_dict()), "application/json")
        self._made_from, self._due = facts, started + (time.monotonic() - started) / _BUSY_SHARE

    def _overview_of(self, run: Run) -> Overview:
        """Even an exception's message may have a team's secrets."""
        with read_index(run, lambda problem: None) as index:
            overview = Overview.of(index, lambda problem: None)
        result = overview.result
        assert isinstance(result, Standings)
        bots = [
            dataclasses.replace(bot, retired_for="it kept failing.")
            if bot.retired_for and not bot.disqualified
            else bot
            for bot in result.bots
        ]
        result = dataclasses.replace(result, bots=bots, broken=(), run=Path(result.kind))
        return dataclasses.replace(overview, name=self._office.settings().title, result=result)


def _files_that_tell(final: Run | None) -> list[Path]:
    return [*final.folder.glob("*.zst"), *final.folder.glob("*.zip")] if final else []
