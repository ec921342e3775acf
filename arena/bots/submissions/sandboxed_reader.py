"""The program that reads a contest's submission inside the sandbox.

    python -m arena.bots.submissions.sandboxed_reader FILE_NAME MEBIBYTES

It finds the submission in the current folder, and leaves there only the bot's files and its answer.
"""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

import msgspec

from arena.bots.spec import BotSpec
from arena.bots.submissions.archives import UnpackBudget
from arena.bots.submissions.assemble import Found, SubmittedFile, find_bot
from arena.bots.submissions.limited import call_limited
from arena.errors import InputError, describe_os_error, is_out_of_room

SUBMISSION, ANSWER = "submission", ".answer.json"
BEGUN = "[arena: reading the submission]"
"""The first line of output, so that a failure to start is not blamed on the submission."""


def _read(name: str, budget: UnpackBudget, staging: Path) -> Found:
    with tempfile.TemporaryDirectory() as aside:  # Moving it frees space for unpacking.
        file = Path(shutil.move(SUBMISSION, aside))
        submitted, bot = [SubmittedFile(file, name)], BotSpec("bot", "folder", "")
        try:
            return call_limited(budget.seconds, find_bot, submitted, bot, staging, budget)
        except InputError as error:
            return Found(problem=str(error))
        except OSError as error:
            if is_out_of_room(error):  # The sandbox's quota is full, not the server's disk.
                return Found(problem="unpacked, it does not fit in the sandbox.")
            return Found(problem=describe_os_error(error).replace(f"{staging}/", ""))


def main(name: str, mebibytes: str) -> None:
    print(BEGUN, flush=True)
    own_code = [*Path().glob("*.zip")]
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as work:
        found = _read(name, UnpackBudget(int(mebibytes)), Path(work, "staging"))
        for file in own_code:
            file.unlink()
        for file in [*Path(found.bot.folder).iterdir()] if found.bot else []:
            file.rename(file.name)
    found.done, found.problem = [note[:200] for note in found.done[:20]], found.problem[:2000]
    Path(ANSWER).write_bytes(msgspec.json.encode(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
