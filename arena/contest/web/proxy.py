"""The handling of a reverse proxy's headers: the client's address, the scheme and the sub-path."""

from __future__ import annotations

import contextlib
import ipaddress
import re
from collections.abc import Callable, Sequence

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from arena.errors import InputError
from arena.text.addresses import split_address

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Network = ipaddress.IPv4Network | ipaddress.IPv6Network
_PREFIX = re.compile(r"(/[\w~%@+-][\w.~%@+-]*)+", re.ASCII)


def read_proxies(given: Sequence[str]) -> list[Network]:
    try:
        return [ipaddress.ip_network(text.strip(), strict=False) for text in given]
    except ValueError as error:
        raise InputError(f"--proxy takes an address, such as 10.0.0.5: {error}.") from None


def prefix_of(scope: Scope) -> str:
    """Return the prefix that the proxy stripped from the path, such as `/uno`, or ""."""
    return str(scope.get("app_root_path", ""))


class ForwardedHeaders:
    """Middleware that applies the X-Forwarded headers.

    uvicorn's own middleware skips every trusted address in X-Forwarded-For. So if a client's
    address is trusted too, it believes whatever that client wrote in the header.
    """

    def __init__(self, app: ASGIApp, proxies: list[Network], warn: Callable[[str], None]) -> None:
        """Wrap `app`. `proxies` lists remote proxies, and a local one is always trusted."""
        self._app, self._proxies, self._warn = app, proxies, warn
        self._has_warned = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        # These two headers affect only the sender's own response, so anyone may set them.
        scheme = headers.get("x-forwarded-proto", "").partition(",")[0].strip().lower()
        if scheme in ("http", "https"):
            scope["scheme"] = scheme
        if _PREFIX.fullmatch(prefix := headers.get("x-forwarded-prefix", "").rstrip("/")):
            scope["app_root_path"] = prefix  # Starlette adds it to `base_url`, but not to routes.
        if hops := ",".join(headers.getlist("x-forwarded-for")):
            scope["client"] = (self._client(scope, hops.split(",")), 0)
        await self._app(scope, receive, send)

    def _client(self, scope: Scope, hops: list[str]) -> str:
        """Return the client's address. Proxies append their callers, and the rest may be forged."""
        peer, own = (_parse((scope.get(end) or [""])[0]) for end in ("client", "server"))
        if peer is None:
            return ""
        if not (peer.is_loopback or peer == own or self._is_proxy(peer)):
            if not self._has_warned:
                self._has_warned = True
                self._warn(
                    f"{peer} sent X-Forwarded-For, which is ignored. If that is your proxy, give "
                    f"--proxy {peer}, or all its visitors will share one set of rate limits."
                )
            return str(peer)
        for hop in reversed(hops):
            if (caller := _parse(hop.strip())) is None:
                break
            if not self._is_proxy(peer := caller):
                break
        return str(peer)

    def _is_proxy(self, address: Address) -> bool:
        return any(address in network for network in self._proxies)


def _parse(text: str) -> Address | None:
    """Return the address in a text, to which some proxies add a port."""
    hosts = [text]
    with contextlib.suppress(InputError):
        hosts.append(split_address(text, "a hop")[0])
    for host in hosts:
        with contextlib.suppress(ValueError):
            address = ipaddress.ip_address(host)
            return getattr(address, "ipv4_mapped", None) or address
    return None
