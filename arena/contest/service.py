"""The operations that teams and organisers perform on a contest, and their refusals."""

from __future__ import annotations

import contextlib
import threading
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from arena.bots.names import validate_name
from arena.contest.config import ConfigWatcher, write_settings
from arena.contest.db import DB_FILE, Challenge, ContestDb, Version
from arena.contest.final.download import publish, withdraw
from arena.contest.final.standings import FinalStandings
from arena.contest.final.stored import final_of, has_ended, note_ending, seed_hash
from arena.contest.standings import TeamState
from arena.contest.team_state import TeamStates
from arena.errors import ArenaError, InputError
from arena.league import ladder_commands
from arena.league.standings import MOST_DUPLICATE_SEATS
from arena.runner import sandboxing, settings
from arena.runner.options import GameOptions
from arena.store.index import read_index
from arena.store.manifest import Limits
from arena.store.reader import Warn
from arena.store.roster import DISQUALIFIED, FAILURES, HOUSE, Member, Roster, open_roster
from arena.store.run import MANIFEST, Run, create_run, open_run
from arena.transport.tokens import new_token, token_hash
from uno_engine.spelling import did_you_mean

MOST_WAITING = 3
"""How many of one team's submissions may wait for their checks."""
FINAL_SEED = "final_seed"
_MOVE_SECONDS, _MATCH_BANK, _ROUND_BANK = 0.02, 1.0, 0.5
"""The default time for a move, and the banks, which absorb warm-up and garbage collection."""


class RefusedError(ArenaError):
    """The refusal of a team's request. The message is for that team, and `status` is for HTTP."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def create_contest(folder: Path, options: GameOptions, players: int | None) -> Run:
    game = settings.read_game(options, players, MOST_DUPLICATE_SEATS)
    if options.get("move_time") is None:
        game = replace(game, move_time=_MOVE_SECONDS)
        if options.get("time_bank") is None:
            game = replace(game, time_bank=_MATCH_BANK if game.rules["target"] else _ROUND_BANK)
    if game.move_time is None:
        raise InputError("a contest needs a clock, or one bot could hold up all the others.")
    run = create_run(folder, settings.new_manifest("contest", game))
    folder.chmod(0o700)
    write_settings(run, "UNO contest")
    sandboxing.save_sandbox_setting(run, Limits(sandbox=True))
    with open_roster(run, writing=True) as roster, contextlib.closing(ContestDb(run)) as db:
        roster.set_latest_only(True)
        db.secret(FINAL_SEED)
    return run


def open_contest(folder: Path) -> Run:
    if not (folder / MANIFEST).exists():
        raise InputError(f"there is no contest in {folder}. Start one with `arena contest init`.")
    run = open_run(folder)
    if not (folder / DB_FILE).exists():
        raise InputError(f"{folder} is not a contest, or has lost its {DB_FILE}.")
    return run


@contextlib.contextmanager
def open_service(folder: Path, warn: Warn) -> Iterator[ContestService]:
    run = open_contest(folder)
    with contextlib.closing(ContestDb(run)) as db, open_roster(run, writing=True) as roster:
        yield ContestService(run, db, roster, ConfigWatcher(run, warn))


class ContestService:
    """A contest's operations, over its database, roster and settings. Any thread may use it."""

    def __init__(self, run: Run, db: ContestDb, roster: Roster, config: ConfigWatcher) -> None:
        self.run, self.db, self.settings = run, db, config
        self.final_hash = seed_hash(db.secret(FINAL_SEED))
        self._roster = roster
        self._lock = threading.RLock()

    @contextlib.contextmanager
    def roster(self) -> Iterator[Roster]:
        with self._lock:
            yield self._roster

    @property
    def is_closed(self) -> bool:
        return self.settings().is_past_closing or self.db.frozen

    def members(self, team: str | None = None) -> list[Member]:
        with self.roster() as roster:
            return [member for member in roster.members() if team in (None, member.entrant)]

    def active_version(self, team: str) -> Member | None:
        return next((member for member in self.members(team) if not member.replaced), None)

    def states(self, teams: Iterable[str], final: FinalStandings | None) -> dict[str, TeamState]:
        """Return these teams' states. The caller supplies `final`, which is slow to compute."""
        with read_index(self.run, lambda problem: None) as index:
            with self.roster() as roster:
                view = TeamStates(index, self.db, roster, self.settings(), final)
            return {team: view.of(team) for team in teams}

    def failures(self) -> dict[str, str]:
        with self.roster() as roster:
            return roster.get_metadata(FAILURES)

    def is_disqualified(self, team: str) -> bool:
        with self.roster() as roster:
            return team in roster.get_metadata(DISQUALIFIED)

    def invite(self, names: Sequence[str]) -> dict[str, str]:
        """Make the new teams and return their tokens, or raise InputError and make none."""
        with self.roster() as roster:
            house = [*roster.get_metadata(HOUSE), *self.settings().house]
        with self.db.transaction():
            teams, tokens = self.db.teams(), {}
            taken = {_lookalike_key(name): name for name in (*house, *teams)}
            for name in dict.fromkeys(map(validate_name, names)):
                if "@" in name:
                    raise InputError(f"{name!r} cannot be a team's name: @ marks its versions.")
                if name not in teams:
                    if other := taken.get(_lookalike_key(name)):
                        raise InputError(f"the name {name!r} is taken, by {other!r}.")
                    taken[_lookalike_key(name)], tokens[name] = name, new_token()
            if tokens and len(teams) + len(tokens) > (most := self.settings().limits.teams):
                raise InputError(f"the contest is limited to {most:,} teams.")
            self.db.set_tokens({name: token_hash(token) for name, token in tokens.items()})
        return tokens

    def replace_token(self, team: str) -> str:
        """Give a team a new token, and return it. The old one stops working."""
        if team not in self.db.teams():
            raise InputError(did_you_mean("team", team, self.db.teams()))
        self.db.set_tokens({team: token_hash(token := new_token())})
        return token

    def disqualify(self, name: str, undo: bool = False) -> str:
        """Void a team's matches on the ladder and in the final, or with `undo` count them again.

        `name` may be the team's or any of its versions'. Return the team's name.
        """
        team = next((m.entrant for m in self.members() if m.bot.name == name), name)
        if undo:
            ladder_commands.restore(self.run.folder, name)
        else:
            ladder_commands.disqualify(self.run.folder, team, self.db.teams())
        if (final := final_of(self.run)) and team in {bot.name for bot in final.manifest.bots}:
            if has_ended(final):
                note_ending(final)
            withdraw(final)
            with open_roster(final, writing=True) as roster:
                roster.set_metadata(DISQUALIFIED, {team: None if undo else True})
            ladder_commands.refresh_csv(final)
            publish(final)
        return team

    def sign_up(self, name: str) -> tuple[str, str]:
        """Make a team, and return its name as stored and its token."""
        if self.is_closed:
            raise RefusedError(403, "the contest has closed.")
        try:
            tokens = self.invite([name])
        except InputError as error:
            raise RefusedError(400, str(error)) from None
        if not tokens:
            raise RefusedError(409, f"the name {name!r} is taken.")
        return tokens.popitem()

    def why_no_change(self, team: str) -> str | None:
        if self.is_disqualified(team):
            return "your team is disqualified."
        if self.is_closed:
            return "the contest has closed, so versions can no longer change."
        return None

    def check_may_change(self, team: str) -> None:
        if why := self.why_no_change(team):
            raise RefusedError(403, why)

    def check_may_submit(self, team: str) -> None:
        self.check_may_change(team)
        versions = self.db.versions(team)
        if len(versions) >= (most := self.settings().limits.versions):
            raise RefusedError(403, f"a team is limited to {most:,} versions.")
        if sum(version.state == "waiting" for version in versions) >= MOST_WAITING:
            raise RefusedError(429, f"{MOST_WAITING} of your submissions are waiting already.")

    def submit(self, team: str, file: str, content: bytes) -> Version:
        """Store a submission for checking. It is on the disk by the time this returns."""
        # The roster's lock comes before the database's, as it does wherever both are held.
        with self._lock, self.db.transaction():
            self.check_may_submit(team)
            return self.db.add_version(team, file, content)

    def version(self, team: str, number: int) -> Version:
        versions = self.db.versions(team)
        if not 1 <= number <= len(versions):
            raise RefusedError(404, f"your team has no version {number}.")
        return versions[number - 1]

    def activate_version(self, team: str, number: int) -> None:
        self.check_may_change(team)
        if not (bot := self.version(team, number).bot):
            raise RefusedError(409, f"version {number} was not accepted.")
        with self.roster() as roster:
            roster.set_retired(bot, None)

    def open_to_challenges(self) -> dict[str, str]:
        """Return the version in play of each team and house bot that the server can run."""
        return {m.entrant: m.bot.name for m in self.members() if m.active and not m.bot.remote}

    def challenge(self, team: str, rival: str) -> Challenge:
        ready = self.open_to_challenges()
        if team not in ready:
            raise RefusedError(409, "a challenge needs a submitted version of yours in play.")
        if rival == team or rival not in ready:
            raise RefusedError(
                404, did_you_mean("rival", rival, sorted(ready.keys() - {team})[:20])
            )
        with self.db.transaction():
            if any(each.state == "waiting" for each in self.db.challenges(team)):
                raise RefusedError(429, "the limit is one challenge at a time.")
            return self.db.add_challenge(team, ready[team], ready[rival])

    def challenge_of(self, team: str, number: int) -> Challenge:
        found = next((each for each in self.db.challenges(team) if each.id == number), None)
        if found is None:
            raise RefusedError(404, f"your team has no challenge {number}.")
        return found

    def folder_of(self, challenge: Challenge) -> Path:
        return self.run.folder / "challenges" / str(challenge.id)


def _lookalike_key(name: str) -> str:
    """Return a key that is equal for names which look alike."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in letters if c.isprintable() and not c.isspace())
