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
"""Settings that gRPC reads on import. Its fork handlers can abort a child, as if a bot crashed."""


def thread_limits(given: Mapping[str, str]) -> dict[str, str]:
    """Return variables that limit each thread pool to one thread, unless the user has set them.

    The arena already fills the cores, and a pool's idle threads would waste them by spinning. Most
    pools obey OMP_NUM_THREADS, so its value is the default for the others.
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
        # gRPC does not understand the wildcard.
        "no_grpc_proxy": f"{direct},127.0.0.1" if direct == "*" else direct,
        "ARENA_ADDRESS": address,
        "ARENA_TOKEN": token,
        "PYTHONUNBUFFERED": "1",
        "PYTHONIOENCODING": "utf-8:backslashreplace",
        # A fixed hash seed orders a set of cards the same way in every process, so that seeded runs
        # repeat.
        "PYTHONHASHSEED": "0",
    }
