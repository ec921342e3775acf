"""Runs the `arena` command as a user would, and reads what it leaves behind."""

import contextlib
import io
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import textwrap
import time
import zipfile
from pathlib import Path

import psutil
import pytest
import zstandard

LINUX, WINDOWS = sys.platform == "linux", sys.platform == "win32"
if LINUX:
    from warm import Forked

ROOT = Path(__file__).parent.parent
BOTS = ROOT / "tests" / "bots"
ARENA = (sys.executable, "-P", "-m", "arena")
PATIENCE = 120
GREEDY = "from sample_bots.greedy import Greedy\n"
SHORT_ROUNDS = ("--rule", "max_turns=80")
"""A limit for bots that prefer drawing, whose rounds would otherwise use up the whole stock."""
BRIEF_PROOF = ("--rule", "target=1")
"""Matches of one round. `tune` tests for a larger gain in a match, so its proof is shorter."""
NO_FAULTS = {"timeout": 0, "illegal": 0, "error": 0, "crash": 0}
HAS_EVERYTHING = LINUX and bool(os.environ.get("CI"))
"""Whether a test must fail, not skip, if a program is missing."""
quick_launcher_only = pytest.mark.skipif(
    not LINUX or os.environ.get("UNO_ARENA_LAUNCHER") == "portable",
    reason="it is about Linux's quick launcher",
)


def needs(program):
    missing = not shutil.which(program) and not HAS_EVERYTHING
    return pytest.mark.skipif(missing, reason=f"it needs {program}")


def wait_for(condition, what="the condition"):
    """Poll a condition. A slow one is polled less often, so as not to starve what it waits for."""
    deadline = time.monotonic() + PATIENCE
    while (asked := time.monotonic()) < deadline:
        if found := condition():
            return found
        time.sleep(min(0.3, 0.02 + 10 * (time.monotonic() - asked)))
    pytest.fail(f"gave up waiting for {what}")


def read_log(folder):
    """Return the log's lines in match order, read with no code of ours."""
    with (Path(folder) / "matches.jsonl.zst").open("rb") as file:
        stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        return sorted(
            map(json.loads, io.TextIOWrapper(stream, "utf-8")), key=lambda line: line["match"]
        )


def write_log(folder, lines, per_frame=2):
    packer = zstandard.ZstdCompressor(write_checksum=True)
    texts = [(line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines]
    frames = [texts[start : start + per_frame] for start in range(0, len(texts), per_frame)]
    packed = [packer.compress("".join(frame).encode()) for frame in frames]
    (Path(folder) / "matches.jsonl.zst").write_bytes(b"".join(packed))
    (Path(folder) / "index.sqlite").unlink(missing_ok=True)
    return packed


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def games(folder):
    """Return the log without its thinking times, which no two runs share."""
    return [{k: v for k, v in line.items() if k != "thinking_us"} for line in read_log(folder)]


def faults_in(folder):
    return [
        fault | {"bot": m["bots"][fault["seat"]]} for m in read_log(folder) for fault in m["faults"]
    ]


def _execute(command, folder, environment, paths):
    with paths[0].open("wb") as out, paths[1].open("wb") as err:
        return subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        )


class Running:
    """A command in the background, whose output can be watched."""

    def __init__(self, command, folder, environment, launch):
        self._paths = [folder / f".{secrets.token_hex(4)}.{name}" for name in ("out", "err")]
        self.process = launch([*map(str, command)], folder, environment, self._paths)

    stdout = property(lambda self: self._paths[0].read_text())
    stderr = property(lambda self: self._paths[1].read_text())
    json = property(lambda self: json.loads(self.stdout))

    def expect(self, pattern):
        def found():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.stdout + self.stderr)
            assert match or not ended, f"ended without {pattern!r}:\n{self.stdout}{self.stderr}"
            return match

        return wait_for(found, pattern)

    def finish(self, status=0):
        self.process.wait(PATIENCE)
        assert status in (None, self.process.returncode), self.stdout + self.stderr
        assert not re.search(r'File ".*[/\\]arena[/\\]\w+[/\\]', self.stderr), self.stderr
        return self


class Arena:
    def __init__(self, folder):
        self.folder = folder
        self._mark = secrets.token_hex(8)
        self.environment = os.environ | {"ARENA_TEST_MARK": self._mark, "COLUMNS": "200"}
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for running in self._started:
            running.process.kill()
            running.process.wait()

    def spawn(self, *command, launch=_execute, **environment):
        running = Running(command, self.folder, self.environment | environment, launch)
        self._started.append(running)
        return running

    def start(self, *arguments, **environment):
        if environment or not LINUX:  # Some variables are read only as Python starts.
            return self.start_afresh(*arguments, **environment)
        return self.spawn(*arguments, launch=Forked)

    def start_afresh(self, *arguments, **environment):
        return self.spawn(*ARENA, *arguments, **environment)

    def __call__(self, *arguments, status=0, **environment):
        return self.start(*arguments, **environment).finish(status)

    def json(self, *arguments, status=0):
        return self(*arguments, "--json", status=status).json

    def refuses(self, *arguments):
        """Run a command that must reject its input, and return the message."""
        ended = self(*arguments, status=2)
        assert ended.stdout == ""
        return ended.stderr

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), "utf-8")
        return path

    def bot(self, name, choose="return view.legal_actions[0]", top=""):
        """Write a bot with this body for `choose`."""
        body = textwrap.indent(textwrap.dedent(choose).strip(), " " * 8)
        head = f"{textwrap.dedent(top)}\nfrom uno_sdk import *\nclass It(Bot):\n"
        self.write(name, f"{head}    def choose(self, view):\n{body}\n")
        return name

    def greedy(self, name, top="", body="pass"):
        """Write a subclass of `greedy` with this class body."""
        body = textwrap.indent(textwrap.dedent(body).strip(), " " * 4)
        self.write(name, f"{GREEDY}{textwrap.dedent(top)}\nclass Mine(Greedy):\n{body}\n")
        return name

    def zip(self, name, files):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(zipped(files))
        return name

    def python(self, code, **environment):
        """Run a script, and return what it prints."""
        script = self.write("script.py", code)
        return self.spawn(sys.executable, script, **environment).finish().stdout

    def wait_for_matches(self, folder, beyond=0):
        """Wait until the log has grown past a size, and return its size."""
        log = self.folder / folder / "matches.jsonl.zst"
        wait_for(lambda: log.exists() and log.stat().st_size > beyond, "a logged match")
        return log.stat().st_size

    def survivors(self):
        """Return live processes that descend from this driver's commands, orphans included."""
        alive = (each.process for each in self._started if each.process.poll() is None)
        pids, found = {process.pid for process in alive}, []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.pid in pids or process.environ().get("ARENA_TEST_MARK") == self._mark:
                    found.append(process)
        return found
