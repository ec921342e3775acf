"""What `arena ladder add` did."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

from arena.bots.spec import BotSpec
from arena.results.base import BotFailure
from arena.results.document import Line, Printable, TextTable
from arena.text.commands import how_to_join


@dataclass(frozen=True)
class Added:
    """The outcome of adding one bot to a ladder."""

    name: str
    """The bot's name in the ladder, which may have gained a version."""
    new: bool
    """Whether the ladder did not have this bot yet."""
    token: str | None
    """The token of a new remote bot. The ladder keeps only its hash."""
    lines: tuple[str, ...]
    """The lines that the terminal prints about the addition."""
    restored: bool = False
    """Whether it is an earlier version that is now back in play."""

    @staticmethod
    def of(bot: BotSpec, name: str, new: bool, token: str | None) -> Added:
        """Describe the addition of `bot`, which the ladder calls `name`."""
        if not new:
            return Added(name, new, None, (f"{bot.argument} is already in the ladder, as {name}.",))
        lines = [f"Added {name}{'' if name == bot.name else ', a new version'}."]
        if token:
            lines.append(describe_token(token))
        elif bot.kind == "command":
            lines.append(
                "A command cannot be copied. If the files that it names change, it is retired."
            )
        elif environment := _own_environment(bot):
            lines.append(
                f"It runs in the environment {environment}, which is not copied. If that is "
                "changed, moved or deleted, so is this bot."
            )
        return Added(name, new, token, tuple(lines))


def _own_environment(bot: BotSpec) -> Path | None:
    program = Path(bot.python or shutil.which(bot.command[0] if bot.command else "") or "")
    is_virtual = program.is_absolute() and (program.parent.parent / "pyvenv.cfg").is_file()
    return program.parent.parent if bot.python or is_virtual else None


def describe_token(token: str) -> str:
    join = how_to_join("HOST:PORT", token)
    return f"Its token is shown only now. While `ladder run` listens, it joins with:\n  {join}"


@dataclass(frozen=True)
class Additions(Printable):
    """The result of `Ladder.add`: the bots that were added, and those that were refused."""

    folder: Path
    created_for: int | None
    """The size of the ladder's tables, if this call created it."""
    bots: list[Added]
    """The outcome for each bot that is in the ladder now."""
    refused: list[BotFailure]
    """The bots whose copies failed, each with the reason."""

    @property
    def failure(self) -> str | None:
        """Why some bots were refused, or None if none was."""
        reasons = (f"{p.name} is not added, since its copy fails: {p.reason}" for p in self.refused)
        return "\n".join(reasons) or None

    def document(self) -> list[Line | TextTable]:
        created = f"Created the ladder in {self.folder}, with tables of {self.created_for}."
        lines = [line for bot in self.bots for line in bot.lines]
        return [*map(Line, [created, *lines] if self.created_for else lines)]
