"""`arena new`"""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument

from arena.errors import InputError

_TEMPLATE = """\
from uno_sdk import Action, Bot, View


class {name}(Bot):
    def choose(self, view: View) -> Action:
        # view is all that your seat can see: view.hand, view.top, view.hand_sizes, ...
        plays = [action for action in view.legal_actions if action.card]
        if not plays:
            return view.legal_actions[0]  # Draw, pass or accept.

        def merit(action: Action) -> int:
            color = action.color or action.card.color  # A wild names its colour.
            followers = sum(card.color == color for card in view.hand)
            return followers - (20 if action.card.is_wild else 0)  # Save wilds for last.

        return max(plays, key=merit)
"""


def new(
    name: Annotated[str, Argument(metavar="NAME", help="Such as mybot.", show_default=False)],
) -> None:
    """Write a small working bot, NAME.py, to start from."""
    from arena.cli.terminal import say
    from arena.text.commands import command

    if not Path(name).name.removesuffix(".py").strip(". "):
        raise InputError(f"{name!r} cannot name a bot. Try: arena new mybot")
    path = Path(name if name.endswith(".py") else f"{name}.py")
    title = "".join(word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", path.stem))
    if not title.isidentifier() or title in ("Action", "Bot", "View", "None", "True", "False"):
        title = f"My{title or 'Bot'}"
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(_TEMPLATE.format(name=title))
    except FileExistsError:
        raise InputError(f"{path} already exists. Choose another name.") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None
    say(f"Wrote {path}. See how it does with:\n  {command('host', path, 'greedy')}")
