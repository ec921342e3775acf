"""The environment variables that a bot is started with."""

from __future__ import annotations

from collections.abc import Mapping

THREAD_POOLS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS", "NUMBA_NUM_THREADS", "RAYON_NUM_THREADS"),
    *("POLARS_MAX_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"),
)
_PROXY_EXCEPTIONS = ("no_proxy", "NO_PROXY", "no_grpc_proxy")

FOR_GRPC = {"GRPC_ENABLE_FORK_SUPPORT": "0"}
"""gRPC reads it when it is imported. Its fork handlers abort some children, like a bot's crash."""


def thread_limits(given: Mapping[str, str]) -> dict[str, str]:
    """Return variables that keep each thread pool to one thread, unless the user has set them.

    The arena already fills the cores, and idle threads spin on them. Most pools follow
    OMP_NUM_THREADS, so it is the others' default.
    """
    default = given.get(THREAD_POOLS[0], "").partition(",")[0] or "1"
    return {name: given.get(name) or default for name in THREAD_POOLS}


def bot_environment(inherited: Mapping[str, str], address: str, token: str) -> dict[str, str]:
    hosts = [host for name in _PROXY_EXCEPTIONS for host in inherited.get(name, "").split(",")]
    direct = "*" if "*" in hosts else ",".join(dict.fromkeys(filter(None, [*hosts, "127.0.0.1"])))
    return {
        **inherited,
        **thread_limits(inherited),
        **FOR_GRPC,
        **dict.fromkeys(_PROXY_EXCEPTIONS, direct),
        "no_grpc_proxy": f"{direct},127.0.0.1" if direct == "*" else direct,  # It has no wildcard.
        "ARENA_ADDRESS": address,
        "ARENA_TOKEN": token,
        "PYTHONUNBUFFERED": "1",
        "PYTHONIOENCODING": "utf-8:backslashreplace",
        # So that the order of a set of cards is the same in every process, and a seed repeats.
        "PYTHONHASHSEED": "0",
    }
