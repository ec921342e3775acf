"""`--like`, which takes the rules, the table size and the clock from a contest or a run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from arena.errors import InputError
from arena.referee.faults import FAULTS_TO_FORFEIT
from arena.results.document import Line
from arena.runner.options import StrPath
from arena.runner.watcher import Watcher
from arena.store.manifest import stored_rules
from arena.store.run import MANIFEST, open_run
from arena.text.commands import game_flags
from arena.text.units import count

Options = TypeVar("Options", bound=Mapping[str, Any])


def with_like(options: Options) -> Options:
    """Return the options, with any that the user left out taken from `like`, if it is given."""
    if (source := options.get("like")) is None:
        return options
    watcher = options.get("watcher") or Watcher()
    is_url = isinstance(source, str) and "://" in source
    taken = _from_site(source, watcher) if is_url else _from_run(Path(source))
    flags = [
        game_flags(taken["rules"].as_dict()),
        f"--move-time {_as_flag(taken['move_time'])} --time-bank {_as_flag(taken['time_bank'])}",
        "" if taken["faults"] == FAULTS_TO_FORFEIT else f"--faults {taken['faults']}",
    ]
    said = f"{source} plays at tables of {taken['players']}, with {' '.join(filter(None, flags))}"
    watcher.on_note(Line(said, "quiet"))
    taken["move_time"] = taken["move_time"] or "off"
    left_out = {key: value for key, value in taken.items() if options.get(key) is None}
    return cast(Options, {**options, **left_out})


def fill_table(bots: Sequence[StrPath], filler: str, options: Mapping[str, Any]) -> list[StrPath]:
    """Return the bots, with `filler` in any seats of the `--like` table that are left empty."""
    if options.get("like") is None:
        return list(bots)
    if (empty := options["players"] - len(bots)) < 0:
        raise InputError(
            f"{options['like']} has tables of {options['players']}, so there is no room "
            f"for {len(bots)} players. Leave {count(-empty, 'bot')} out."
        )
    if empty and (watcher := options.get("watcher")):
        watcher.on_note(Line(f"{filler} fills {count(empty, 'empty seat')}.", "quiet"))
    return [*bots, *[filler] * empty]


def _from_site(url: str, watcher: Watcher) -> dict[str, Any]:
    # This is imported late, so that other runs start faster.
    from arena.transport.site_client import SiteClient

    site = SiteClient(url, None, "SSL_CERT_FILE=FILE in the environment")
    contest = site.describe()
    taken = _options_of(contest, url, f"Get the contest's with: {site.how_to_match(contest)}")
    if outdated := site.why_outdated(contest):
        watcher.warn(outdated)
    return taken


def _from_run(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            "--like takes a contest's address, with http:// or https://, or a run's folder. "
            f"{folder} is neither."
        )
    return _options_of(open_run(folder).manifest.game, str(folder), "Upgrade it.")


def _options_of(game: Any, source: str, upgrade: str) -> dict[str, Any]:
    if (rules := stored_rules(game.rules)) is None:
        raise InputError(f"your uno-arena is too old to know the rules of {source}. {upgrade}")
    clock = {"move_time": game.move_time, "time_bank": game.time_bank}
    return {"rules": rules, "players": game.players, "faults": game.faults, **clock}


def _as_flag(seconds: float | None) -> str:
    if seconds is None:
        return "off"
    return f"{seconds * 1000:g}ms" if 0 < seconds < 1 else f"{seconds:g}s"
