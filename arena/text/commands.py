"""The commands that the arena suggests, quoted for a shell."""

import shlex
from pathlib import Path


def command(*words: object) -> str:
    return shlex.join(["arena", *map(str, words)])


def how_to_join(address: str, token: str, tls: bool = False) -> str:
    return command("join", "mybot.py", address, "--token", token, *["--tls"] * tls)


def how_to_resume(folder: Path) -> str:
    return f"Carry on with: {command('resume', folder)}"
