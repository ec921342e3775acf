"""Short forms of the reason why a bot faulted or was retired, for the bot's owner only."""

import itertools
import re
from collections.abc import Mapping, Sequence

_CARD = r"\b(?:[RYGB][0-9SRD]|W4?)\b(?::[RYGB]|>\d)?"
_VARYING = {"timeout": r"\d+\.\d+", "illegal": rf"{_CARD}|\d+(?:\.\d+)?", "error": _CARD}
"""For each kind of fault, the parts of a reason that can differ though the cause is the same."""
OUTPUT_FOLLOWS = ". The end of its output:"
ERRORS_FOLLOW = ". Its errors:"
_TRACEBACK = "Traceback (most recent call last):"
_NAMES_A_CAUSE = re.compile(
    r"""Exception in thread ".*?" \S|Caused by: |panic: |fatal error: |thread '.*' panicked"""
    r"|[\w.$]*(Error|Exception)( \[\w+\])?(: |$)|\s*what\(\): |\[arena: |\S+:\d+:.* error: "
)
"""How Java, Go, Rust, JavaScript and C++ begin the line that says why a program died."""
_MANY_FRAMES = re.compile(r"((?:^[ \t]+at .*\n?){3})(?:^[ \t]+at .*\n?)+", re.MULTILINE)
_MAX_BRIEF = 500
_MAX_OUTPUT = 2500


def with_output(what: str, output: str) -> str:
    """Return a reason with the end of the bot's output, and with long stack traces shortened."""
    shorter = _MANY_FRAMES.sub("\\1\t…\n", output).rstrip()
    return f"{what}{OUTPUT_FOLLOWS}\n{shorter[-_MAX_OUTPUT:]}" if shorter else what


def with_errors(what: str, output: str) -> str:
    """Return a reason, with the start of a compiler's output, whose first error matters most."""
    return f"{what}{ERRORS_FOLLOW}\n{output[:_MAX_OUTPUT]}" if output else what


def without_output(reason: str) -> str:
    """Return a reason as it was before `with_output` or `with_errors`."""
    return reason.partition(OUTPUT_FOLLOWS)[0].partition(ERRORS_FOLLOW)[0]


def with_files(what: str, files: Sequence[object]) -> str:
    """Return a reason, followed by the first few of the files that it is about."""
    more = f" and {len(files) - 5:,} more" if len(files) > 5 else ""
    return f"{what} It has: {', '.join(map(str, files[:5]))}{more}." if files else what


def brief(reason: str) -> str:
    """Return a reason on one line: what happened, and the cause from any traceback."""
    first, *rest = reason.strip().splitlines() or [""]
    start = first.removesuffix(_TRACEBACK).strip()
    cause = " ".join(
        line.strip() for line in _cause_in(rest, first.endswith(ERRORS_FOLLOW)) if line.strip()
    )
    return f"{start} {cause[:_MAX_BRIEF]}".strip()


def _cause_in(lines: list[str], first_counts: bool) -> list[str]:
    frames = [place for place, line in enumerate(lines) if line.startswith('  File "')]
    if frames:  # Python's message follows its last frame, and may have several lines.
        message = list(itertools.dropwhile(lambda line: line[:1] == " ", lines[frames[-1] :]))
        if message:
            return message
    causes = [line for line in lines if _NAMES_A_CAUSE.match(line)]
    return (causes[:1] if first_counts else causes[-1:]) or lines[-1:]


def cause(kind: str, reason: str) -> str:
    """Return a key that is equal for faults that differ only in cards, times and output."""
    short = brief(without_output(reason)).partition(". Legal:")[0]
    # A timeout's reason ends with the line that was running, so more of it is kept.
    short = short[: _MAX_BRIEF if kind == "timeout" else 120]
    return re.sub(_VARYING[kind], "…", short) if kind in _VARYING else short


def describe_faults(faults: Mapping[str, int]) -> str:
    """Describe a bot's faults by kind, as in "2 timeout, 1 error"."""
    return ", ".join(f"{number:,} {kind}" for kind, number in faults.items() if number)
