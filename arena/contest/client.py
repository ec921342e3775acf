"""The client of a contest's site, for `arena submit` and `arena fetch`."""

from __future__ import annotations

import io
import json
import re
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from arena.bots.arguments import read_bots
from arena.bots.snapshot import files_in, files_of
from arena.bots.submissions.archives import UnpackBudget, unpack
from arena.errors import ArenaError, InputError
from arena.fs import scratch_folder
from arena.store.run import Run, create_run, open_run, require_empty
from arena.text.files import escape_surrogates
from arena.transport.site_client import SiteClient, UnreachableError

_PATIENCE_SECONDS, _POLL_SECONDS = 120, 0.3


class ContestClient:
    """A client that calls a contest's HTTP API with a team's token."""

    def __init__(
        self, url: str, token: str, authority: Path | None, warn: Callable[[str], None]
    ) -> None:
        self._site, self._warn = SiteClient(url, authority, "--tls-ca FILE"), warn
        self._token = token.strip()
        if not (self._token.isascii() and self._token.isalnum()):
            raise InputError(
                "a token has only letters and digits. Give your team's own to --token."
            )

    @property
    def url(self) -> str:
        return self._site.url

    def submit(self, argument: str) -> dict[str, Any]:
        """Submit a bot, and return its version once the server has stored it."""
        name, content = _packed(argument)
        self._check_version()
        team = self._json("api/team")
        if team["refusal"]:
            raise ArenaError(team["refusal"])
        if len(content) > team["upload_mib"] << 20:
            raise InputError(f"{argument} is over the contest's limit of {team['upload_mib']} MiB.")
        return self._json(f"api/versions?{urlencode({'file': name})}", content)

    def wait_for(self, version: dict[str, Any]) -> dict[str, Any]:
        """Return the version once it has been accepted or rejected."""
        heard = time.monotonic()
        while version["state"] == "waiting":
            time.sleep(_POLL_SECONDS)
            try:
                version, heard = self._json(f"api/versions/{version['number']}"), time.monotonic()
            except UnreachableError as error:
                if time.monotonic() > heard + _PATIENCE_SECONDS:
                    raise ArenaError(
                        f"{error} It has your submission, and will check it."
                    ) from None
        return version

    def fetch(self, out: Path | None, version: int | None, challenge: int | None) -> Run:
        """Download the matches of a version or a challenge, as a run in `out`."""
        require_empty(out)
        self._check_version()
        asked = {"version": version, "challenge": challenge}
        packed = self._ask(f"api/matches.zip?{urlencode({k: v for k, v in asked.items() if v})}")
        with scratch_folder() as scratch:
            (scratch / "run.zip").write_bytes(packed)
            unpack(scratch / "run.zip", scratch / "run", UnpackBudget())
            fetched = open_run(scratch / "run")
            run = create_run(out, fetched.manifest)
            run.write_atomic(run.log.name, fetched.log.read_bytes())
        return run

    def _json(self, path: str, body: bytes | None = None) -> dict[str, Any]:
        try:
            return dict(json.loads(self._ask(path, body)))
        except (ValueError, TypeError):
            raise InputError(f"{self.url} is not a contest's site.") from None

    def _ask(self, path: str, body: bytes | None = None) -> bytes:
        return self._site.ask(path, self._token, body)

    def _check_version(self) -> None:
        """Warn if this client is outdated.

        Call this first. It sends no token, so any redirect to https happens before the token is
        sent.
        """
        if outdated := self._site.why_outdated(self._site.describe()):
            self._warn(outdated)


def number_in_address(url: str, kind: str) -> int | None:
    """Return the number in a page's URL, such as 3 in /team/versions/3 if `kind` is "versions"."""
    found = re.search(rf"/team/{kind}/(\d{{1,15}})\b", url)
    return int(found[1]) if found else None


def _packed(argument: str) -> tuple[str, bytes]:
    """Return a submission's name and content. A folder, or a file with modules, becomes a zip."""
    path = Path(argument)
    if path.is_dir():
        folder, files = path, files_in(path, argument)
    elif path.is_file() and path.suffix.lower() != ".py":
        return escape_surrogates(path.name), path.read_bytes()
    else:
        (bot,) = read_bots([argument])
        if bot.kind in ("command", "remote"):
            raise InputError("a contest takes files. Give the program a folder, with a bot.toml.")
        folder, files = Path(bot.folder), files_of(bot)
        if len(files) == 1 and bot.file:
            return files[0].name, files[0].read_bytes()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            archive.write(file, escape_surrogates(str(file.relative_to(folder))))
    return escape_surrogates(f"{path.resolve().stem}.zip"), packed.getvalue()
