"""contest.toml: what an organiser may change while a contest runs."""

from __future__ import annotations

import contextlib
import datetime
import json
import math
import threading
import time
from pathlib import Path
from typing import Annotated, Any

import msgspec

from arena.bots.arguments import read_bots
from arena.bots.spec import SAMPLES, BotSpec
from arena.errors import ArenaError, InputError
from arena.store.manifest import GameConfig
from arena.store.reader import Warn
from arena.store.run import Run
from arena.text.files import read_text
from arena.text.toml_file import MAX_BYTES, parse_toml
from uno_engine.spelling import did_you_mean

SETTINGS_FILE = "contest.toml"
LAST_GOOD_FILE = "last-good.toml"
Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
Positive = Annotated[int, msgspec.Meta(ge=1, le=10**9)]
_TEMPLATE = '''\
# The server reads this file again whenever you save it. The game is fixed, in run.json.

title = {title}

# The home page shows this, at its top. It is Markdown, in which HTML stays text.
text = """
Write a bot that plays UNO, enter it, and watch the board. The final is played on fresh deals.
"""

# No upload is taken after this. With no offset, it is the server's local time.
# closes = 2030-06-30T23:59:00+02:00

# Yardsticks on the board, which take no part in the final: samples, or paths from this folder.
house = ["greedy", "expert"]

# With a code, anyone who knows it can make a team. Without one, use `arena contest invite`.
# signup_code = "three hard words"

# Whether a team may play from its own machine, by `arena join`. The final needs an upload.
remote = true
# Where `arena join` is to call, if that is not the site's host and the port of --join-listen.
# join_address = "bots.example.org:443"

[limits]
teams = {teams}
upload_mib = {upload_mib}  # Unpacked and with its build, it may be four times this.
uploads_per_hour = {uploads_per_hour}  # For each team, as are the next three.
versions = {versions}
tries_per_hour = {tries_per_hour}
challenges_per_hour = {challenges_per_hour}
signups_per_hour = {signups_per_hour}  # From each address, as is the next.
failed_signins_per_minute = {failed_signins_per_minute}

# A version is provisional for this many matches. It then plays on while its place is in doubt.
provisional_matches = {provisional_matches}
most_matches = {most_matches}
challenge_matches = {challenge_matches}

# A try of a draft in the site's editor plays about this many rounds, for at most this long.
try_rounds = {try_rounds}
try_seconds = {try_seconds}
# Each team's saved drafts and tries may take this much. Past that, the oldest are deleted.
history_mib = {history_mib}

# After half of this only provisional versions play, and after all of it none do, until 00:00 UTC.
log_mib_per_day = {log_mib_per_day}
'''


class ContestLimits(msgspec.Struct, frozen=True):
    """The `[limits]` table of contest.toml."""

    teams: Count = 500
    upload_mib: Annotated[int, msgspec.Meta(ge=1, le=64)] = 8
    uploads_per_hour: Count = 30
    versions: Count = 200
    tries_per_hour: Count = 60
    challenges_per_hour: Count = 10
    signups_per_hour: Count = 60
    failed_signins_per_minute: Positive = 10
    provisional_matches: Positive = 200
    most_matches: Positive = 4000
    challenge_matches: Positive = 200
    try_rounds: Annotated[int, msgspec.Meta(ge=1, le=20_000)] = 2000
    try_seconds: Annotated[int, msgspec.Meta(ge=1, le=600)] = 20
    history_mib: Positive = 8
    log_mib_per_day: Positive = 500

    @property
    def unpacked_mib(self) -> int:
        """How large an upload may be once it is unpacked and built."""
        return 4 * self.upload_mib


class ContestConfig(msgspec.Struct, frozen=True):
    """The settings in contest.toml."""

    title: str = "UNO contest"
    text: str = ""
    closes: datetime.datetime | None = None
    house: list[str] = []
    signup_code: str = ""
    remote: bool = True
    join_address: str = ""
    limits: ContestLimits = ContestLimits()

    @property
    def seconds_left(self) -> float:
        return self.closes.timestamp() - time.time() if self.closes else math.inf

    @property
    def is_past_closing(self) -> bool:
        return self.seconds_left <= 0


def default_limits(game: GameConfig) -> ContestLimits:
    if game.rules["target"]:
        return ContestLimits()
    # A single round says much less than a match.
    return ContestLimits(provisional_matches=1000, most_matches=20_000, challenge_matches=2000)


def write_settings(run: Run, title: str) -> None:
    limits = default_limits(run.manifest.game)
    quoted = json.dumps(title, ensure_ascii=False)
    text = _TEMPLATE.format(title=quoted, **msgspec.structs.asdict(limits))
    run.write_atomic(SETTINGS_FILE, text.encode())


def _settings_in(text: str, path: Path) -> ContestConfig:
    table = parse_toml(text, path)
    limits = table.pop("limits", {})
    # A line that is added at the file's end falls under [limits], wherever it belongs.
    given = table | (limits if isinstance(limits, dict) else {"limits": limits})
    own, nested = ContestConfig.__struct_fields__[:-1], ContestLimits.__struct_fields__
    if unknown := next((key for key in given if key not in own + nested), None):
        raise InputError(f"{path}: {did_you_mean('key', unknown, own + nested)}")
    table = {key: given[key] for key in own if key in given}
    table["limits"] = {key: given[key] for key in nested if key in given}
    try:
        table["closes"] = _moment(table.get("closes"))
        if type(table.get("signup_code")) is int:
            table["signup_code"] = str(table["signup_code"])
        return msgspec.convert(table, ContestConfig, strict=False)
    except (msgspec.ValidationError, OverflowError) as error:
        raise InputError(f"{path}: {str(error).replace('$.', '')}.") from None


def _moment(given: Any) -> datetime.datetime | None:
    """Parse a closing time. A date alone stands for the end of that day."""
    if given in (None, ""):
        return None
    text = str(given).strip()
    try:
        moment = datetime.datetime.fromisoformat(text)
    except ValueError:
        advice = "closes must be a time, such as 2030-06-30T23:59:00+02:00"
        raise msgspec.ValidationError(advice) from None
    if len(text) <= len("2030-06-30"):
        moment += datetime.timedelta(days=1, seconds=-1)
    return moment if moment.tzinfo else moment.astimezone()


def house_bots(run: Run, settings: ContestConfig) -> list[BotSpec]:
    """Return the house bots that the settings name. Raises InputError."""
    bots = []
    for argument in settings.house:
        name, equals, source = argument.rpartition("=")
        source = source if source in SAMPLES or ":" in source else str(run.folder / source)
        try:
            (bot,) = read_bots([name + equals + source])
        except InputError as error:
            raise InputError(f"{SETTINGS_FILE}, house: {error}") from None
        if bot.kind in ("command", "remote") or "@" in bot.name:
            raise InputError(f"{SETTINGS_FILE}, house: give a sample, file or folder, with no @.")
        bots.append(bot)
    return bots


class ConfigWatcher:
    """The settings in contest.toml, or while that has a mistake, the last good ones.

    Whoever reads good settings keeps a copy in the contest's folder, so every process has the
    same ones, also after a restart. Any thread may ask. It compares the text, since a file's
    time and size can miss a change.
    """

    def __init__(self, run: Run, warn: Warn) -> None:
        """Raises InputError if the file has a mistake, and no good settings were ever read."""
        self._run, self._warn = run, warn
        self._path, self._copy = run.folder / SETTINGS_FILE, run.folder / LAST_GOOD_FILE
        self._lock = threading.Lock()
        self._text = self._problem = self._unsaved = ""
        self._settings = self._last_good() or _settings_in(
            read_text(self._path, MAX_BYTES), self._path
        )
        self()

    def __call__(self) -> ContestConfig:
        with self._lock:
            try:
                self._follow()
            except InputError as error:
                self._use_the_copy()
                if str(error) != self._problem:
                    self._problem = str(error)
                    stay = " The last good settings stay." if self._copy.exists() else ""
                    self._warn(f"{error}{stay}")
            self._save()
            return self._settings

    def _follow(self) -> None:
        """Take up new settings. Bad ones are read again, as a house bot's file may yet come."""
        # An editor empties the file, or moves it away, before it writes.
        while (text := _text_of(self._path)) not in ("", self._text):
            # A read that overlaps a write can get a part of each version.
            if text == _text_of(self._path):
                self._text = ""
                settings, good = _settings_in(text, self._path), self._last_good()
                if good is None or good.house != settings.house:
                    house_bots(self._run, settings)
                self._text = self._unsaved = text
                self._settings, self._problem = settings, ""

    def _use_the_copy(self) -> None:
        """Use the stored good settings, which another process may have read since."""
        if not self._unsaved:
            self._settings = self._last_good() or self._settings

    def _last_good(self) -> ContestConfig | None:
        with contextlib.suppress(InputError):
            if text := _text_of(self._copy):
                return _settings_in(text, self._copy)
        return None

    def _save(self) -> None:
        """Store good settings. If the disk is full or read-only, the next call tries again."""
        with contextlib.suppress(ArenaError, OSError):
            if self._unsaved and self._last_good() != self._settings:
                self._run.write_atomic(LAST_GOOD_FILE, self._unsaved.encode())
            self._unsaved = ""


def _text_of(path: Path) -> str:
    return read_text(path, MAX_BYTES) if path.exists() else ""
