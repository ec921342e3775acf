"""The HTTP client for a contest's site, with plain explanations of its failures."""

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
from arena.referee.faults import FAULTS_TO_FORFEIT
from arena.text.addresses import is_loopback
from arena.text.commands import quoted
from arena.transport.trust import answered_without_tls, client_context, why_refused
from arena.version import running_version

DESCRIPTION_PATH, WHEELS_PATH = "api/contest", "wheel/"
_ANSWER_SECONDS, _DESCRIPTION_SECONDS = 120, 20
_PAGE = re.compile(r"(.+://.+/)(?:team|docs|board|bot|matches|final|token|sign-in|sign-up)/.*")
"""The URL of a page of a site. Its one group is the URL of the home page."""
_REDIRECTS, _MOST_REDIRECTS = (301, 302, 303, 307, 308), 3


class UnreachableError(ArenaError):
    """The error for a site that cannot be reached, perhaps only while its server restarts."""


class NotFoundError(ArenaError):
    """The error for a 404 response."""


class ContestDescription(msgspec.Struct, frozen=True):
    """The public description of a contest's game and server."""

    version: str
    wheel: str
    """The URL of that version's pure Python wheel, relative to the home page."""
    rules: dict[str, bool | int | str]
    players: int
    move_time: float | None
    time_bank: float
    faults: int = FAULTS_TO_FORFEIT


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A handler that disables redirects. urllib would follow any, and drop a POST's body."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class SiteClient:
    """A client for one contest's site. It follows only redirects to https on the same host."""

    def __init__(self, url: str, authority: Path | None, how_to_trust: str) -> None:
        """Create a client. `how_to_trust` names the option or variable that sets `authority`."""
        address = re.split(r"[?#]", url.strip())[0]
        self.url, self._how_to_trust = f"{address.rstrip('/')}/", how_to_trust
        if not re.fullmatch(r"(?i)https?://[^/?#]+[^?#]*", self.url) or not _host_of(self.url):
            raise InputError(
                f"URL is the contest's address, with http:// or https://, not {url!r}."
            )
        secure = urllib.request.HTTPSHandler(context=client_context(authority))
        self._opener = urllib.request.build_opener(_NoRedirects, secure)

    def describe(self) -> ContestDescription:
        """Fetch the contest's description, which needs no token.

        If `url` is one of the site's inner pages, it is changed to the home page.
        """
        try:
            answer = self.ask(DESCRIPTION_PATH, seconds=_DESCRIPTION_SECONDS)
            return msgspec.json.decode(answer, type=ContestDescription)
        except ValueError:
            raise InputError(f"{self.url} is not a contest's site.") from None
        except NotFoundError:
            if not (page := _PAGE.fullmatch(self.url)):
                raise InputError(f"{self.url} is not a contest's address.") from None
        self.url = page[1]
        return self.describe()

    def how_to_match(self, contest: ContestDescription) -> str:
        """Return the command that installs the server's own version."""
        return quoted(*install_words(self.url, contest.wheel))

    def why_outdated(self, contest: ContestDescription) -> str | None:
        """Return a warning if this installation is, or may be, older than the server's."""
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
        """Send a request and return the response's body. A `body` makes the request a POST."""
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
        if isinstance(cause, ssl.SSLCertVerificationError):
            cause = why_refused(cause, self._how_to_trust)
        elif answered_without_tls(cause):
            cause, advice = "it does not use TLS", " Check whether its address starts with http://."
        elif body and isinstance(cause, BrokenPipeError | ConnectionResetError | ssl.SSLEOFError):
            advice = f" A proxy in front of it may refuse an upload of {_size(body)}."
        elif isinstance(cause, ConnectionResetError) and urlsplit(self.url).scheme == "http":
            advice = " Check whether its address starts with https://."
        return UnreachableError(f"cannot reach {self.url}: {cause}.{advice}")


def install_words(url: str, wheel: str) -> list[str]:
    """Return the pip command that installs this wheel's version from the site's wheels."""
    host, version = _host_of(url) or "", wheel.partition("-")[2].partition("-")[0]
    words = ["pip", "install", "--find-links", url + WHEELS_PATH, f"uno-arena=={version}"]
    # pip ignores a plain http page unless its host is trusted.
    if url.lower().startswith("http:") and not is_loopback(host):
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
