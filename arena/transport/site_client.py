"""Calls a contest's site over HTTP, and says in plain words why a call failed."""

from __future__ import annotations

import http.client
import json
import re
import ssl
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import msgspec

from arena.errors import ArenaError, InputError
from arena.text.addresses import is_loopback
from arena.text.commands import quoted
from arena.transport.trust import client_context
from arena.version import running_version

DESCRIPTION_PATH, WHEELS_PATH = "api/contest", "wheel/"
_ANSWER_SECONDS, _DESCRIPTION_SECONDS = 120, 20
_PAGE = re.compile(r"(.+://.+/)(?:team|docs|board|bot|matches|final|token|sign-in|sign-up)/.*")
"""The address of one of a site's pages. Its group is the address of the home page."""
_REDIRECTS, _MOST_REDIRECTS = (301, 302, 303, 307, 308), 3


class UnreachableError(ArenaError):
    """The site cannot be reached, perhaps only for now, as when its server is restarting."""


class NotFoundError(ArenaError):
    """The site has nothing at that address."""


class ContestDescription(msgspec.Struct, frozen=True):
    """What a contest tells anyone about its game and its server."""

    version: str
    wheel: str
    """The address of the pure wheel of that version, from the home page's."""
    rules: dict[str, bool | int | str]
    players: int
    move_time: float | None
    time_bank: float


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would follow one to any host, and drop an upload's body on the way."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class SiteClient:
    """Sends requests to one contest's site. It follows only a redirect to https on its host."""

    def __init__(self, url: str, authority: Path | None, how_to_trust: str) -> None:
        """`how_to_trust` is the option or variable by which the user can name an authority."""
        address = re.split(r"[?#]", url.strip())[0]
        self.url, self._how_to_trust = f"{address.rstrip('/')}/", how_to_trust
        if not re.fullmatch(r"(?i)https?://[^/?#]+[^?#]*", self.url) or not _host_of(self.url):
            raise InputError(
                f"URL is the contest's address, with http:// or https://, not {url!r}."
            )
        secure = urllib.request.HTTPSHandler(context=client_context(authority))
        self._opener = urllib.request.build_opener(_NoRedirects, secure)

    def describe(self) -> ContestDescription:
        """Ask, with no token. Raises NotFoundError, as for a server of release 0.1.

        If `url` is that of one of the site's pages, it becomes that of the home page.
        """
        try:
            answer = self.ask(DESCRIPTION_PATH, seconds=_DESCRIPTION_SECONDS)
            return msgspec.json.decode(answer, type=ContestDescription)
        except ValueError:
            raise InputError(f"{self.url} is not a contest's site.") from None
        except NotFoundError:
            if not (page := _PAGE.fullmatch(self.url)):
                raise
        self.url = page[1]
        return self.describe()

    def how_to_match(self, contest: ContestDescription) -> str:
        """Return the command that installs the server's own version."""
        return quoted(*install_words(self.url, contest.wheel))

    def why_outdated(self, contest: ContestDescription) -> str | None:
        """Say so if this installation is older than the server's, or may be."""
        ours, theirs = running_version(), contest.version
        if ours == theirs or _release_of(ours) > _release_of(theirs):
            return None
        how = "is too old for" if _release_of(ours) < _release_of(theirs) else "differs from"
        return (
            f"your uno-arena, {ours}, {how} the contest's, {theirs}, so a bot may behave "
            f"differently there. Get the contest's with: {self.how_to_match(contest)}"
        )

    def ask(
        self,
        path: str,
        token: str | None = None,
        body: bytes | None = None,
        seconds: float = _ANSWER_SECONDS,
    ) -> bytes:
        """Return the answer's body. A `body` makes the request a POST."""
        headers = {
            "Content-Type": "application/octet-stream",
            "User-Agent": f"uno-arena/{running_version()}",
            **({"Authorization": f"Bearer {token}"} if token else {}),
        }
        for _ in range(1 + _MOST_REDIRECTS):
            try:
                request = urllib.request.Request(self.url + path, body, headers)
                with self._opener.open(request, timeout=seconds) as got:
                    return bytes(got.read())
            except urllib.error.HTTPError as error:
                with error:
                    if error.code not in _REDIRECTS:
                        raise self._refusal(error, body) from None
                    self._move(path, error.headers.get("Location", ""))
            except (OSError, ValueError, http.client.HTTPException) as error:
                raise self._unreachable(error, body) from None
        raise ArenaError(f"{self.url} redirects again and again. Tell its organiser.")

    def _move(self, path: str, location: str) -> None:
        target = urljoin(self.url + path, location)
        home = target.removesuffix(path)
        is_same_site = target != home and _host_of(home) == _host_of(self.url)
        if not (is_same_site and home.startswith("https://")):
            raise ArenaError(
                f"{self.url} redirects to {home}. Only a move to https on the same host is "
                "followed. If that is the contest, give that address."
            )
        self.url = home

    def _refusal(self, error: urllib.error.HTTPError, body: bytes | None) -> ArenaError:
        try:
            said = str(json.load(error)["error"])
        except (ValueError, KeyError, TypeError, OSError, http.client.HTTPException):
            said = f"{self.url} answers {error.code} {error.reason}. Is it the contest's home page?"
            if error.code == 413:
                said = (
                    f"a proxy in front of {self.url} refused the upload of {_size(body)} as too "
                    "large (413), though the contest allows it. Ask the organiser to raise the "
                    "proxy's limit: in nginx, client_max_body_size."
                )
        if error.code == 404:
            return NotFoundError(said)
        return (UnreachableError if error.code in (502, 503, 504) else ArenaError)(said)

    def _unreachable(self, error: Exception, body: bytes | None) -> ArenaError:
        cause, advice = getattr(error, "reason", None) or error, ""
        if isinstance(cause, ssl.CertificateError):
            advice = f" Trust its issuer with {self._how_to_trust}."
        elif body and isinstance(cause, BrokenPipeError | ConnectionResetError | ssl.SSLEOFError):
            advice = f" A proxy in front of it may refuse an upload of {_size(body)}."
        return UnreachableError(f"cannot reach {self.url}: {cause}.{advice}")


def install_words(url: str, wheel: str) -> list[str]:
    """Return the pip command that picks the best of a site's wheels of this wheel's version."""
    host, version = _host_of(url) or "", wheel.partition("-")[2].partition("-")[0]
    words = ["pip", "install", "--find-links", url + WHEELS_PATH, f"uno-arena=={version}"]
    if url.lower().startswith("http:") and not is_loopback(host):  # Or pip would ignore the page.
        words += ["--trusted-host", urlsplit(url).netloc]
    return words


def _host_of(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


def _release_of(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version.partition("+")[0])]


def _size(body: bytes | None) -> str:
    return f"{len(body or b'') / (1 << 20):.1f} MiB"
