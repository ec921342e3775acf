"""Client libraries that a fork server imports once, so that its bots share that memory.

On its own, `openai` takes over 50 MB in each process. Only libraries that start no thread and open
no connection when they are imported are listed, since those are safe to fork.
"""

from __future__ import annotations

import contextlib
import importlib
import re

VARIABLE = "ARENA_PRELOAD"
"""The variable that gives a fork server the names of the libraries to load."""
_MODULES = {
    "openai": ("openai", "jiter"),
    "anthropic": ("anthropic.resources", "jiter"),
    "ollama": ("ollama",),
    "httpx": ("httpx", "httpcore"),
    "aiohttp": ("aiohttp",),
    "requests": ("requests",),
    "urllib": ("urllib.request",),
    "asyncio": ("asyncio",),
}
"""Each library, with the modules that it needs by its first call."""


def libraries_in(source: str) -> tuple[str, ...]:
    """Return the listed libraries that some Python source imports."""
    imports = " ".join(re.findall(r"(?m)^[ \t]*(?:from|import) .*", source))
    return tuple(sorted(_MODULES.keys() & re.findall(r"\w+", imports)))


def load(library: str) -> None:
    """Import a library. Any failure is left for the bot's own import to report."""
    with contextlib.suppress(Exception):
        for module in (*_MODULES[library], "encodings.idna"):
            importlib.import_module(module)
        if library == "openai":  # It imports another 9 MB when a client is first used.
            with importlib.import_module(library).OpenAI(api_key="none") as client:
                _ = client.chat.completions
