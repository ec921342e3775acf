"""`arena tune`: a search of a bot's parameters, and then a comparison that proves what it found."""

from __future__ import annotations

import hashlib
import json
from collections import deque
from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from arena.bots.snapshot import with_digest
from arena.bots.spec import BotSpec
from arena.comparing.compare import CompareScheduler
from arena.comparing.gauntlet import GauntletScheduler
from arena.comparing.host import HostScheduler
from arena.results.comparison import Comparison
from arena.results.tune import Tuning
from arena.runner.kinds import PROOF_FOLDER, SessionContext, SessionOptions, format_of
from arena.stats.intervals import anytime_interval
from arena.store.index import Index, read_index
from arena.store.manifest import Manifest, SprtConfig
from arena.store.reader import Warn
from arena.store.run import MANIFEST, open_run
from arena.store.schema import PlayedSet
from arena.store.tally import outcome_of_set
from arena.tuning.generations import Generations, Values
from arena.worker.messages import Block

_LEAST_GAIN_IN_A_ROUND, _LEAST_GAIN_IN_A_MATCH = 10.0, 30.0
"""In Elo. A match of many rounds makes about three times as much of the same edge."""


class TuneScheduler(HostScheduler):
    """The first bot is the one that is tuned, and the others are its opponents."""

    kind = "tune"

    def __init__(self, context: SessionContext, terms: SessionOptions) -> None:
        super().__init__(context, terms)
        self._generations = Generations.of_log(context.index)
        self._ready = deque(self._blocks())

    def _seat(self, bots: Sequence[BotSpec]) -> Sequence[BotSpec]:
        return [bots[0]] * self.run.manifest.game.players

    def _blocks(self) -> list[Block]:
        (bot, *field), players = self.run.manifest.bots, self.run.manifest.game.players
        blocks = []
        for candidate, numbers in self._generations.unplayed().items():
            params = _as_typed(self._generations.candidate(candidate))
            for turn, opponent in enumerate(field):
                deals = {
                    n: d
                    for n in numbers
                    if (d := self._generations.deal_of(n)) % len(field) == turn
                }
                lineup, sets = (
                    (bot, *[opponent] * (players - 1)),
                    tuple((n, players) for n in deals),
                )
                blocks += [Block(lineup, sets, deals=deals, params=params)] if sets else []
        return blocks

    def next_block(self, matches: int, remote: bool) -> Block | None:
        return self._ready.popleft() if self._ready else None

    def is_exhausted(self) -> bool:
        return self._generations.finished

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        before = self._generations.generation
        self._generations.add(played.number, outcome_of_set(played.matches))
        if self._generations.generation != before:
            self._ready.extend(self._blocks())
        return super().accept(played)

    def status(self) -> str:
        done, rate = self._generations.generation, self._generations.win_rate
        last = "" if rate is None else f", winning {rate:.1%}"
        return f"generation {done} of {self._generations.plan.generations}{last}"

    def sequel(self) -> Manifest | None:
        """The best of many noisy trials is flattered, so it is tested again on fresh deals."""
        manifest, generations = self.run.manifest, self._generations
        if not generations.finished:
            return None
        bot, *field = manifest.bots
        tuned = with_digest(replace(bot, params=bot.params | _as_typed(generations.best())))
        bots = [
            tuned,
            replace(bot, name=f"{bot.name} (before)"),
            *field * generations.plan.has_field,
        ]
        seed = hashlib.sha256(f"proof {manifest.game.seed}".encode()).hexdigest()[:32]
        gain = _LEAST_GAIN_IN_A_MATCH if manifest.game.rules["target"] else _LEAST_GAIN_IN_A_ROUND
        return replace(
            manifest,
            kind=GauntletScheduler.kind if generations.plan.has_field else CompareScheduler.kind,
            game=replace(manifest.game, seed=seed),
            bots=bots,
            matches=None,
            test=SprtConfig(0.0, gain),
            shares_deals=generations.plan.has_field,
            search=None,
        )

    @classmethod
    def result(cls, index: Index, warn: Warn) -> Tuning:
        generations, proof = Generations.of_log(index), None
        figures, params = cls._figures(index, anytime_interval), generations.best()
        if (index.run.folder / PROOF_FOLDER / MANIFEST).exists():
            with read_index(open_run(index.run.folder / PROOF_FOLDER), warn) as proving:
                proof = cast(Comparison, format_of(proving.run).result(proving, warn))
            figures["retired"] = proof.retired
            # Another version of the optimiser may not retrace the search that chose them.
            params = {
                name: json.loads(proving.run.manifest.bots[0].params[name]) for name in params
            }
        return Tuning(
            **figures,
            ranges=generations.plan.ranges,
            params=params,
            generations=generations.generation,
            last_win_rate=generations.win_rate,
            proof=proof,
        )


def _as_typed(values: Values) -> dict[str, str]:
    return {name: json.dumps(value) for name, value in values.items()}
