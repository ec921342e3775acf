"""The `review --prove` command: a review, and then a run for each bot that measures its habits."""

from __future__ import annotations

import dataclasses
import hashlib
from itertools import chain
from pathlib import Path
from typing import Unpack, cast

import msgspec
from msgspec.structs import replace

from arena.analysis.review.commands import arguments_of, read_rounds, review_bots
from arena.analysis.review.habits import Habit
from arena.analysis.review.text import BotReview, Review
from arena.analysis.review.wording import describe_tip
from arena.bots.services import refuse_unplanned_calls
from arena.bots.snapshot import with_digest
from arena.errors import InputError, RetirementError
from arena.proving.entrants import Subject, subjects_of
from arena.proving.scheduler import ProofScheduler
from arena.proving.stored import PROOFS_FOLDER, UNCHANGED, variant_name
from arena.results.proof import Proof
from arena.runner import settings
from arena.runner.options import ProveOptions, StrPath
from arena.runner.sandboxing import inherit_sandbox_setting, with_sandbox
from arena.runner.scheduler import SessionOptions
from arena.runner.session import play, watcher_of
from arena.store.index import read_index
from arena.store.manifest import Change, Limits, Manifest
from arena.store.run import MANIFEST, Run, file_name, new_run, open_run

_ROUNDS_IN_ALL = 50_000
_FEWEST_ROUNDS, _MOST_ROUNDS = 2000, 6000
"""The limits on the default number of rounds for each change."""


async def prove(
    run: StrPath,
    *,
    bot: str | None = None,
    rounds: int | None = None,
    seed: str | int | None = None,
    **options: Unpack[ProveOptions],
) -> Review:
    """Review a run, and measure each habit by overruling the real bot in that kind of choice.

    `bot`, `rounds` and `seed` are as for `review`. Repeating the call resumes a stopped proof.
    """
    source, watcher = open_run(Path(run)), watcher_of(options)
    # These two calls reject bad options before the slow review starts.
    has_length = any(settings.read_length(options))
    settings.read_jobs(options)
    limits = with_sandbox(settings.read_limits(options), options, source)
    if options.get("start_time") is None:
        limits = replace(limits, start_time=source.manifest.limits.start_time)
    with read_index(source, watcher.warn) as index:
        subjects = {subject.name: subject for subject in subjects_of(index, bot, options)}
        if options.get("out") and len(subjects) > 1:
            raise InputError(f"--out is for one bot. Give --bot too: {', '.join(subjects)}.")
        if not has_length:
            playing = (
                bot for each in subjects.values() for bot in chain([each.bot], *each.lineups)
            )
            refuse_unplanned_calls(playing, "a proof", "for each habit")
        budget, sample = read_rounds(rounds), str(seed or "")
        found = review_bots(index, subjects, budget, watcher, sample, arguments_of(source))
    reviews = list(found.bots)
    for place, own in enumerate(reviews):
        if not (own.habits or own.questions):
            continue
        manifest = _plan(source, subjects[own.name], own, limits, sample, options)
        proof = await _play(source, own.name, manifest, options)
        if proof.failure:
            raise RetirementError(proof.failure, proof)
        reviews[place] = _with_proof(own, proof)
        if proof.interrupted:
            break
    return dataclasses.replace(found, bots=reviews)


def _changes(review: BotReview) -> list[Change]:
    """Return a change for each habit or question, each followed by one for its tip, if any."""
    changes = []
    for habit in (*review.habits, *review.questions):
        choice, total = habit.choice, habit.total
        changes.append(Change(*choice, total.when, None, review.title_of(habit), total.cost))
        if remedy := habit.remedy:
            text = f"Only its tip: {describe_tip(choice, remedy.tip)}"
            changes.append(Change(*choice, "", remedy.tip, text, remedy.total.cost))
    return changes


def _with_proof(review: BotReview, proof: Proof) -> BotReview:
    measured = iter(proof.measured)

    def proved(habit: Habit) -> Habit:
        habit = dataclasses.replace(habit, measured=next(measured))
        remedy = habit.remedy and dataclasses.replace(habit.remedy, measured=next(measured))
        return dataclasses.replace(habit, remedy=remedy)

    habits, questions = [*map(proved, review.habits)], [*map(proved, review.questions)]
    return dataclasses.replace(review, habits=habits, questions=questions, proof=proof)


def _plan(
    source: Run,
    subject: Subject,
    review: BotReview,
    limits: Limits,
    seed: str,
    options: ProveOptions,
) -> Manifest:
    """Plan a proof. It uses fresh deals, because the logged ones were used to pick the habits."""
    game, changes = source.manifest.game, _changes(review)
    matches, duration = settings.read_length(options)
    rounds = min(max(_ROUNDS_IN_ALL / (len(changes) + 1), _FEWEST_ROUNDS), _MOST_ROUNDS)
    deals = -(-(matches or max(1, round(rounds * review.matches / review.rounds))) // game.players)
    labels = [UNCHANGED, *(f"change {number}" for number in range(1, len(changes) + 1))]
    bot = with_digest(subject.bot)
    opponents = {each.name: each for lineup in subject.lineups for each in lineup}
    fresh = hashlib.sha256(f"habits {seed} {game.seed}".encode()).hexdigest()[:32]
    return settings.new_manifest(
        "proof",
        replace(game, seed=fresh),
        bots=[
            *(replace(bot, name=variant_name(subject.name, label)) for label in labels),
            *opponents.values(),
        ],
        limits=limits,
        matches=deals * game.players * len(labels),
        duration=duration,
        shares_deals=True,
        changes=changes,
        lineups=[[each.name for each in lineup] for lineup in subject.lineups],
    )


def _identity(plan: Manifest) -> str:
    """Return a hash of everything that determines a proof's results."""
    facts = (plan.game, plan.bots, plan.matches, plan.changes, plan.lineups)
    return hashlib.sha256(msgspec.json.encode(facts)).hexdigest()[:8]


async def _play(source: Run, name: str, plan: Manifest, options: ProveOptions) -> Proof:
    """Play a proof, or resume an earlier one that has the same plan."""
    usual = source.folder / PROOFS_FOLDER / f"{file_name(name)}-{_identity(plan)}"
    folder = settings.read_path_option(options.get("out")) or usual
    if (folder / MANIFEST).exists() and _identity(
        (begun := open_run(folder)).manifest
    ) == _identity(plan):
        session = SessionOptions(plan.limits, plan.duration, resumed=True)
        return cast(Proof, (await play(begun, ProofScheduler, session, options))[0])
    with new_run(folder, plan) as run:
        inherit_sandbox_setting(run, source)
        session = SessionOptions(plan.limits, plan.duration)
        return cast(Proof, (await play(run, ProofScheduler, session, options))[0])
