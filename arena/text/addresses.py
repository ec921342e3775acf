"""Parsing of network addresses."""

import ipaddress

from arena.errors import InputError


def split_address(address: str, what: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and len(port) < 6 and int(port) < 65536) or "/" in host:
        raise InputError(f"{what} takes HOST:PORT, such as 127.0.0.1:7000, not {address!r}.")
    return host.strip("[]"), int(port)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
