"""The public leaderboard, which is rendered in the background so that no viewer waits."""

from __future__ import annotations

import dataclasses
import gzip
import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from arena.contest.final.download import PUBLIC_LOG
from arena.contest.final.round_robin import STAGES_FILE
from arena.contest.final.standings import FinalStandings
from arena.contest.final.status import FinalStatus, status_of
from arena.contest.final.stored import PLAN_FILE, final_of
from arena.contest.practice.team_reports import MatchCount, match_counts
from arena.contest.service import ContestService
from arena.contest.standings import ContestStandings, TeamState
from arena.contest.web.urls import ContestLinks
from arena.results.standings import RatedBot
from arena.store.index import Index, read_index, split_names
from arena.store.roster import DISQUALIFIED, open_roster
from arena.store.run import Run
from arena.web.overview import Overview
from arena.web.rendering import render

_BUSY_SHARE = 0.15
_FEATURED_SECONDS = 180.0
"""How long the home page keeps its match, so that a viewer can watch it to the end."""
_LEADERS, _MATCHES_SEARCHED = 5, 5000


@dataclass(frozen=True)
class CachedResponse:
    """A response that is the same for everyone, with its gzipped form and its ETag."""

    plain: bytes
    packed: bytes
    tag: str
    kind: str

    @staticmethod
    def of(content: bytes, kind: str) -> CachedResponse:
        tag = hashlib.sha256(content).hexdigest()[:16]
        return CachedResponse(content, gzip.compress(content, 5), f'W/"{tag}"', kind)

    def answer(self, request: Request) -> Response:
        headers = {"ETag": self.tag, "Vary": "Accept-Encoding"}
        if request.headers.get("if-none-match") == self.tag:
            return Response(None, 304, headers)
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return Response(self.plain, 200, headers, self.kind)
        return Response(self.packed, 200, headers | {"Content-Encoding": "gzip"}, self.kind)


class Leaderboard:
    """The leaderboard's page and JSON, which `refresh` rebuilds when the contest changes."""

    overview: Overview
    match_counts: dict[str, MatchCount]
    leaders: list[RatedBot]
    """The top of the table: the final's once there is one, and otherwise the ladder's."""
    featured: int | None
    """The number of the match on the home page. It is from the final, once there is one."""
    status: FinalStatus | None
    """The final's status, once it has been started."""
    final_page: CachedResponse
    page: CachedResponse
    json: CachedResponse

    def __init__(self, service: ContestService) -> None:
        self._service = service
        self.identity = hashlib.sha256(service.final_hash.encode()).hexdigest()[:16]
        self.final: FinalStandings | None = None
        self.playing = False
        self._made_from: tuple[object, ...] = ()
        self._states: Mapping[str, TeamState] = {}
        self._due = self._featured_until = 0.0
        self._news: object = None
        self._final_shown: tuple[object, ...] = ()
        self.refresh()

    def refresh(self) -> None:
        """Rebuild the pages: at once after an organiser's action, and else within a CPU budget."""
        service, final = self._service, final_of(self._service.run)
        status = status_of(service.run, final) if service.db.frozen else None
        with service.roster() as roster:
            barred = roster.get_metadata(DISQUALIFIED)
        news = (barred, final is None, status and (status.is_running, status.why_reopened))
        if news != self._news:
            self._due = self._featured_until = 0.0
        if time.monotonic() >= self._due:
            self._refresh_board()
        self._news, self.status = news, status
        self.playing = status.is_running if status else self.playing
        has_download = final is not None and (final.folder / PUBLIC_LOG).exists()
        if (shown := (self._made_from, status, has_download)) != self._final_shown:
            text = render(
                "contest/final",
                ContestLinks(),
                final=self.final,
                status=status,
                has_download=has_download,
                final_hash=service.final_hash,
                settings=service.settings(),
                identity=self.identity,
            )
            self.final_page = CachedResponse.of(text.encode(), "text/html")
            self._final_shown = shown

    def _refresh_board(self) -> None:
        service, started = self._service, time.monotonic()
        with read_index(service.run, lambda problem: None) as index:
            of_play = (index.log_end, _progress_of(final_of(service.run)))
            states = service.states(service.db.teams(), self.final)
            sources = (of_play, service.members(), service.settings())
            self.playing = bool(self._made_from) and of_play != self._made_from[0]
            if sources == self._made_from and states == self._states:
                return
            overview = Overview.of(index, lambda problem: None)
            self.match_counts = match_counts(index)
            assert isinstance(overview.result, ContestStandings)
            if overview.result.final:
                self.featured = _match_of_final(overview.result.final)
            elif started >= self._featured_until or not self.featured:
                self.featured = _featured_match(index, overview.result)
                self._featured_until = started + _FEATURED_SECONDS
        table = overview.result.final or overview.result
        self.leaders = [bot for bot in table.bots if bot.rank][:_LEADERS]
        self.final, self._states = overview.result.final, overview.result.states
        self.overview = overview = dataclasses.replace(overview, name=service.settings().title)
        text = render(
            "standings", ContestLinks(), overview=overview, history=None, identity=self.identity
        )
        self.page = CachedResponse.of(text.encode(), "text/html")
        self.json = CachedResponse.of(
            msgspec.json.encode(overview.result.to_dict()), "application/json"
        )
        self._made_from, self._due = sources, started + (time.monotonic() - started) / _BUSY_SHARE


def _featured_match(index: Index, standings: ContestStandings) -> int | None:
    """Return a recent match without faults, between the best-ranked bots that have one."""
    ranks = {bot.logged_as: bot.rank for bot in standings.bots if bot.rank}
    query = (
        "SELECT bots, max(number) FROM (SELECT bots, number FROM matches ORDER BY number DESC "
        "LIMIT ?) WHERE number NOT IN (SELECT number FROM troubles) GROUP BY bots"
    )
    found = [
        (sum(ranks[name] for name in split_names(bots)), number)
        for bots, number in index.db.execute(query, (_MATCHES_SEARCHED,))
        if ranks.keys() >= {*split_names(bots)}
    ]
    return min(found)[1] if found else None


def _match_of_final(final: FinalStandings) -> int | None:
    """Return a match from the last finished stage, between its leader and its best opponent."""
    for stage in reversed(final.stages):
        if stage.is_over:
            leader = stage.teams[0].name
            return stage.matches_between(leader, stage.meetings_of(leader)[0].opponent)[-1]
    return None


def _progress_of(final: Run | None) -> object:
    """Return a value that changes whenever the final's result may have."""
    if final is None:
        return None
    with open_roster(final, writing=False) as roster:
        members = roster.members()
    log_size = final.log.stat().st_size if final.log.exists() else 0
    plans = (final.folder / name for name in (PLAN_FILE, STAGES_FILE))
    return log_size, members, [path.read_bytes() for path in plans if path.exists()]
