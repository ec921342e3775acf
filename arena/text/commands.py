"""The commands that the arena suggests, quoted for a shell."""

from pathlib import Path

from arena import system
from uno_engine.options import nearest_preset


def quoted(*words: object) -> str:
    """Join words, quoted for this system's shell."""
    return " ".join(system.quote(str(word)) for word in words)


def command(*words: object) -> str:
    return quoted("arena", *words)


def how_to_join(address: str, token: str, tls: bool = False) -> str:
    return command("join", "mybot.py", address, "--token", token, *(["--tls"] if tls else []))


def how_to_resume(folder: Path) -> str:
    return f"Carry on with: {command('resume', folder)}"


def game_flags(rules: dict[str, bool | int | str]) -> str:
    """Return the flags that select these rules."""
    preset, changes = nearest_preset(rules)
    words = [] if preset == "official" else ["--rules", preset]
    for name, value in changes.items():
        is_single = (name, value) == ("target", 0)
        words += ["--single-round"] if is_single else ["--rule", f"{name}={str(value).lower()}"]
    return quoted(*words)
