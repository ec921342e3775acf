"""What the benchmarks share: running `arena`, measuring it, and choosing parts to run."""

from __future__ import annotations

import contextlib
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from uno_engine import COMPILED


@dataclass(frozen=True)
class Measured:
    seconds: float
    stdout: str
    cpu_seconds: float
    """The CPU time of the arena's own process."""
    own_mb: float
    total_mb: float
    """The peak of resident memory summed over all its processes, which overcounts shared pages."""

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)


def start(
    *arguments: object, prefix: Sequence[str] = (), python: str = sys.executable
) -> psutil.Popen:
    command = [*prefix, python, "-P", "-m", "arena", *map(str, arguments)]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def arena(
    *arguments: object,
    prefix: Sequence[str] = (),
    family: bool = False,
    python: str = sys.executable,
) -> Measured:
    """Run `arena` to its end. With `family`, also watch its children's memory, at some CPU cost."""
    started = time.perf_counter()
    process = start(*arguments, prefix=prefix, python=python)
    own = total = cpu = 0.0
    while True:
        try:
            stdout, stderr = process.communicate(timeout=0.2)
            break
        except subprocess.TimeoutExpired:
            with contextlib.suppress(psutil.Error):
                own, cpu = max(own, process.memory_info().rss), sum(process.cpu_times()[:2])
                if family:
                    members = [process, *process.children(recursive=True)]
                    total = max(total, sum(member.memory_info().rss for member in members))
    if process.returncode:
        raise SystemExit(f"arena {arguments} exited with {process.returncode}:\n{stderr}")
    return Measured(time.perf_counter() - started, stdout, cpu, own / 1e6, total / 1e6)


def write_bot(name: str, before_answering: str = "pass", top: str = "") -> str:
    """Write a bot that runs some code, and then plays its first legal action."""
    body = textwrap.indent(before_answering, " " * 8)
    Path(name).write_text(
        f"import time\n{top}\nfrom uno_sdk import Bot\nclass It(Bot):\n"
        f"    def choose(self, view):\n{body}\n        return view.legal_actions[0]\n"
    )
    return name


def burning(seconds: float) -> str:
    """Return code that uses this much CPU time, however long it has to wait for a core."""
    return f"end = time.thread_time() + {seconds}\nwhile time.thread_time() < end: pass"


def spread(values: Sequence[float], digits: int = 1) -> str:
    """Return the median, with the least and the greatest."""
    low, middle, high = min(values), statistics.median(values), max(values)
    return f"{middle:,.{digits}f} ({low:,.{digits}f} to {high:,.{digits}f})"


def run_parts(*parts: Callable[[], None]) -> None:
    """Run the parts that the command line names, or all of them, each in an empty folder."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - by_name.keys():
        raise SystemExit(f"Unknown parts {sorted(unknown)}. Choose from: {', '.join(by_name)}.")
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    engine = "compiled" if COMPILED else "INTERPRETED"
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, {engine} engine")
    for name in sys.argv[1:] or by_name:
        print(f"\n{name}: {by_name[name].__doc__}")
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            by_name[name]()
