"""Seeded inputs for the readers of notebooks, zips, CSV and TOML, made to be slow or large.

Each batch runs in a child with limits on time and memory, and a reader may only succeed or raise
InputError. For a long run: `PYTHONPATH=tests python tests/fuzzing.py SECONDS`.
"""

import io
import itertools
import json
import random
import resource
import shutil
import sys
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path

from arena.bots.bot_toml import with_settings
from arena.bots.snapshot import size_of
from arena.bots.spec import BotSpec
from arena.bots.submissions import entry_point, notebooks
from arena.bots.submissions.aliases import AliasTable
from arena.bots.submissions.archives import UnpackBudget, unpack_here
from arena.bots.submissions.limited import call_limited
from arena.bots.submissions.team_list import read_team_names
from arena.errors import InputError
from arena.text.toml_file import MAX_BYTES

METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_SIGNS = [*" \t\n\r\"'\\#=,.()[]{}a1_-\0", "\u0301\u0316", "\ufdfa", '"""', "'''", "\\\n"]
_PYTHON = [*_SIGNS, *"%!?$", "%%time\n", "%%writefile ", " -a ", ".py", "x=1\n", "class ", "Bot"]
_TOML = [*_SIGNS, "“", "0x", "f", "[[", "]]", "a = ", "true", "2030-06-30", "\\u", "a.", '."']
_TOML_STARTS = ("", "name = '", "command = '", "file = '", "tables = ", "[params]\na = ", "[")
_CSV = [*_SIGNS, *";|0", "name", "team", "participant", "sep=", "a,b\n", ".0"]


def _repetitive(rng, words, size):
    """Return short random stretches around long repeats, which make a parser backtrack."""

    def stretch(most):
        return "".join(rng.choices(words, k=rng.randint(0, most)))

    repeats, text = rng.randint(1, 2), stretch(3)
    for _ in range(repeats):
        unit = rng.choice(words) + stretch(rng.choice([0, 0, 3]))
        text += unit * (size // repeats // len(unit.encode())) + stretch(3)
    return text


def _notebook(rng, folder, size):
    source = rng.choice(["", "x=1\n", "%%writefile ", "%%time\n"]) + _repetitive(rng, _PYTHON, size)
    pieces = rng.choice([1, 1, 1, max(1, size // 100)])
    cell = {"cell_type": "code", "source": source[: len(source) // pieces]}
    text = json.dumps({"cells": [cell] * pieces})
    if rng.random() < 0.1:
        text = '{"cells": [], "a": ' + _repetitive(rng, ["[", '{"a":', "1", ",", "]", '"'], size)
    (folder / "n.ipynb").write_text(text)
    for name, code in notebooks.convert(folder / "n.ipynb").files.items():
        (folder / Path(name).name[-50:]).write_text(code)
    entry_point.candidates([*folder.iterdir()])


def _archive(rng, folder, size):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", rng.choice(METHODS)) as archive:
        for number in range(rng.randint(1, 3)):
            name = "".join(rng.choices(["a", "a/", "é", "b/", ".", "\\"], k=rng.randint(1, 4)))
            content = rng.choice([bytes(size), rng.randbytes(50)])
            with archive.open(f"{name}{number}", "w", force_zip64=rng.random() < 0.2) as member:
                member.write(content)
    data = bytearray(packed.getvalue())
    for _ in range(rng.randint(0, 4)):
        start = rng.choice([0, max(0, data.find(b"PK\1\2")), len(data) - 22])
        place = start + rng.randrange(min(100, len(data) - start))
        data[place : place + 2] = rng.choice([b"\0\0", b"\xff\xff", b"\1\0", rng.randbytes(2)])
    (folder / "a.zip").write_bytes(data)
    try:
        unpack_here(folder / "a.zip", folder / "out", UnpackBudget(4))
    finally:
        assert size_of(folder / "out") <= 4 << 20


def _csv(rng, folder, size):
    cell = _repetitive(rng, _CSV, min(size, rng.choice([100_000, 1_000_000])))
    text = rng.choice(["", "id,name\n1,", "a,b\n"]) + cell + rng.choice(["", ",b\n"])
    (folder / "a.csv").write_text(text, rng.choice(["utf-8", "utf-8", "utf-8", "utf-16"]))
    rng.choice([AliasTable, read_team_names])(folder / "a.csv")


def _toml(rng, folder, size):
    start = rng.choice(_TOML_STARTS)
    text = start + _repetitive(rng, _TOML, min(size, MAX_BYTES - 200))
    (folder / "bot.toml").write_text(text + ("'" if start.endswith("'") else ""))
    (folder / "bot.py").touch()
    with_settings(BotSpec("a", "folder", "", str(folder)))


READERS = {"notebook": _notebook, "archive": _archive, "csv": _csv, "toml": _toml}


def _cases(reader, seeds, large, folder):
    outcomes, slowest = Counter(), (0, 0)
    for seed in seeds:
        (folder / "seed").write_text(str(seed))
        (case := folder / "case").mkdir()
        began = time.process_time()
        try:
            READERS[reader](random.Random(seed), case, 30 if seed % 10 else large)
            outcomes["read"] += 1
        except InputError:
            outcomes["refused"] += 1
        slowest = max(slowest, (time.process_time() - began, seed))
        shutil.rmtree(case)
    return outcomes, slowest, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def fuzz(reader, seeds, large, seconds):
    """Every tenth input has about `large` bytes. Returns outcomes, the slowest, and peak KiB."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            return call_limited(seconds, _cases, reader, seeds, large, Path(folder))
        except (InputError, OSError) as error:
            raise AssertionError(f"{reader} {Path(folder, 'seed').read_text()}: {error}") from None


def main(seconds):
    for reader in READERS:
        total, slowest, peak, began = Counter(), (0, 0), 0, sum(_children_times())
        for first in itertools.count(1000, 200):
            outcomes, slow, memory = fuzz(reader, range(first, first + 200), 1_000_000, 30)
            total, slowest, peak = total + outcomes, max(slowest, slow), max(peak, memory)
            if sum(_children_times()) - began > seconds / len(READERS):
                break
        print(
            reader, dict(total), "slowest {:.2f} s (seed {}),".format(*slowest), peak >> 10, "MiB"
        )


def _children_times():
    return resource.getrusage(resource.RUSAGE_CHILDREN)[:2]


if __name__ == "__main__":
    import fuzzing  # The child finds a function by its module's name.

    fuzzing.main(float(sys.argv[1]))
