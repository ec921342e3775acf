"""The order in which teams' submissions, tries, reviews and challenges are run."""

import contextlib
from types import SimpleNamespace

import pytest

from arena.contest.team_queue import TeamQueue


def jobs_of(teams):
    return [SimpleNamespace(team=team) for team in teams]


def run_next(queue, waiting):
    with queue.turn() as job:
        waiting.remove(job)
    return job.team


def test_teams_take_turns():
    waiting = jobs_of("aaabbc")
    queue = TeamQueue(lambda: waiting)
    assert [queue.ahead_of(team) for team in "abcz"] == [0, 1, 2, 0]
    assert "".join(run_next(queue, waiting) for _ in range(6)) == "abcaba"


def test_a_job_is_not_overtaken_by_teams_that_come_later():
    waiting, order = [], ""
    queue = TeamQueue(lambda: waiting)
    for arriving in ("a", "ba", "c", "d", "e"):
        waiting += jobs_of(arriving)
        order += run_next(queue, waiting)
    assert order == "abacd"


def test_slow_jobs_make_room_for_a_few_more():
    now, waiting = 0, jobs_of("aabcdef")
    queue = TeamQueue(lambda: waiting, at_once=2, spare=1, slow_seconds=5, clock=lambda: now)
    with contextlib.ExitStack() as running:

        def start_all():
            return [job.team for job in iter(lambda: running.enter_context(queue.turn()), None)]

        assert start_all() == ["a", "b"]
        assert (queue.ahead_of("a"), queue.ahead_of("d")) == (0, 3)
        now = 6
        assert start_all() == ["c"]
        now = 60
        assert start_all() == []


def test_a_job_that_fails_is_handed_out_again_after_the_others():
    waiting = jobs_of("ab")
    queue = TeamQueue(lambda: waiting)
    with pytest.raises(OSError, match="full"), queue.turn():
        raise OSError("the disk is full")
    assert [run_next(queue, waiting) for _ in range(2)] == ["b", "a"]
