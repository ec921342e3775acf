"""The settings in contest.toml, which an organiser may change while a contest runs."""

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
from arena.bots.samples import OFFLINE_SAMPLES
from arena.bots.spec import BotSpec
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

# The top of the home page shows this. It is Markdown, and any HTML in it is shown as text.
text = """
Write a bot that plays UNO, submit it, and watch the leaderboard. The final has fresh deals.
"""

# The deadline for submissions. Without an offset, it is in the server's local time.
# closes = 2030-06-30T23:59:00+02:00

# House bots, which are on the leaderboard but not in the final: samples, or paths from this folder.
house = ["greedy", "expert"]

# With a code, anyone who knows it can make a team. Without one, use `arena contest invite`.
# signup_code = "three hard words"

# Whether a team may play from its own machine, by `arena join`. The final needs a submission.
remote = true
# Where `arena join` connects, if that is not the site's host and the port of --join-listen.
# join_address = "bots.example.org:443"

[limits]
teams = {teams}
upload_mib = {upload_mib}  # A submission's size. Unpacked and built, it may be 4 times this.
uploads_per_hour = {uploads_per_hour}  # This and the next three are for each team.
versions = {versions}
tries_per_hour = {tries_per_hour}
challenges_per_hour = {challenges_per_hour}
signups_per_hour = {signups_per_hour}  # This and the next are for each IP address.
failed_signins_per_minute = {failed_signins_per_minute}

# A version is provisional for this many matches. It then plays on while its rank is uncertain.
provisional_matches = {provisional_matches}
most_matches = {most_matches}
challenge_matches = {challenge_matches}

# A try of a draft in the site's editor plays about this many rounds, for at most this long.
try_rounds = {try_rounds}
try_seconds = {try_seconds}
# Each team's saved drafts and tries may take this much. Past that, the oldest are deleted.
history_mib = {history_mib}

# The log's daily growth. Past half, only provisional versions play. At the limit, play pauses.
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
        """How large a submission may be once it is unpacked and built."""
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


def _settings_in(text: str, path: Path, defaults: ContestLimits) -> ContestConfig:
    table = parse_toml(text, path)
    limits = table.pop("limits", {})
    # A setting that is appended to the file lands in [limits], so both tables are merged.
    given = table | (limits if isinstance(limits, dict) else {"limits": limits})
    own, nested = ContestConfig.__struct_fields__[:-1], ContestLimits.__struct_fields__
    if unknown := next((key for key in given if key not in own + nested), None):
        raise InputError(f"{path}: {did_you_mean('key', unknown, own + nested)}")
    table = {key: given[key] for key in own if key in given}
    table["limits"] = {key: given.get(key, getattr(defaults, key)) for key in nested}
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
        if source not in OFFLINE_SAMPLES and ":" not in source:
            source = str(run.folder / source)
        try:
            (bot,) = read_bots([name + equals + source])
        except InputError as error:
            raise InputError(f"{SETTINGS_FILE}, house: {error}") from None
        if bot.kind in ("command", "remote") or "@" in bot.name:
            raise InputError(f"{SETTINGS_FILE}, house: give a sample, file or folder, with no @.")
        bots.append(bot)
    return bots


class ConfigWatcher:
    """The settings in contest.toml, or the last good ones while the file has a mistake.

    Good settings are copied into the contest's folder, so that every process agrees on them, even
    after a restart. The file's text is compared, because its time and size can miss a change. Any
    thread may call this.
    """

    def __init__(self, run: Run, warn: Warn) -> None:
        """Read the settings. Raises InputError if they are bad and there is no good copy."""
        self._run, self._warn = run, warn
        self._path, self._copy = run.folder / SETTINGS_FILE, run.folder / LAST_GOOD_FILE
        self._defaults = default_limits(run.manifest.game)
        self._lock = threading.Lock()
        self._text = self._problem = self._unsaved = ""
        self._settings = self._last_good() or _settings_in(
            read_text(self._path, MAX_BYTES), self._path, self._defaults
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
        """Load new settings. Bad ones are retried, as a house bot's file may appear later."""
        # An empty or missing file is ignored, since text editors cause both while they save.
        while (text := _text_of(self._path)) not in ("", self._text):
            # A read during a write can mix two versions, so two reads must agree.
            if text == _text_of(self._path):
                self._text = ""
                settings, good = _settings_in(text, self._path, self._defaults), self._last_good()
                if good is None or good.house != settings.house:
                    house_bots(self._run, settings)
                self._text = self._unsaved = text
                self._settings, self._problem = settings, ""

    def _use_the_copy(self) -> None:
        """Use the stored copy of the good settings, which another process may have updated."""
        if not self._unsaved:
            self._settings = self._last_good() or self._settings

    def _last_good(self) -> ContestConfig | None:
        with contextlib.suppress(InputError):
            if text := _text_of(self._copy):
                return _settings_in(text, self._copy, self._defaults)
        return None

    def _save(self) -> None:
        """Store good settings. If the disk is full or read-only, the next call tries again."""
        with contextlib.suppress(ArenaError, OSError):
            if self._unsaved and self._last_good() != self._settings:
                self._run.write_atomic(LAST_GOOD_FILE, self._unsaved.encode())
            self._unsaved = ""


def _text_of(path: Path) -> str:
    return read_text(path, MAX_BYTES) if path.exists() else ""
