"""The starter bots that `arena new` writes. They make the same choices in every language."""

from __future__ import annotations

import re
from pathlib import Path

from arena import system
from arena.errors import InputError
from uno_engine.spelling import did_you_mean

PYTHON_STARTER = Path(__file__).with_name("starter.py")
LANGUAGES = ("python", "cpp", "java", "javascript")
_OTHER_NAMES = {"py": "python", "c++": "cpp", "js": "javascript", "node": "javascript"}


def write_starter(name: str, language: str) -> Path:
    """Write a starter and return its path: a file for Python, or a folder for other languages."""
    language = _OTHER_NAMES.get(language.lower(), language.lower())
    if language not in LANGUAGES:
        raise InputError(did_you_mean("language", language, LANGUAGES))
    if not Path(name).name.removesuffix(".py").strip(". "):
        raise InputError(f"{name!r} cannot name a bot. Try: arena new mybot")
    path = Path(f"{name.removesuffix('.py')}.py" if language == "python" else name)
    if system.allowed_name(path.name) != path.name:
        raise InputError(f"this system allows no file called {path.name!r}. Choose another name.")
    try:
        if language == "python":
            with path.open("x", encoding="utf-8") as file:
                source = PYTHON_STARTER.read_text("utf-8")
                file.write(source.replace("Starter", _class_name(path.stem)))
        else:
            path.mkdir()
            for each in PYTHON_STARTER.with_name(language).iterdir():
                (path / each.name).write_bytes(each.read_bytes())
    except FileExistsError:
        raise InputError(f"{path} already exists. Choose another name.") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}.") from None
    return path


def _class_name(stem: str) -> str:
    title = "".join(word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", stem))
    is_taken = title in ("Action", "Bot", "View", "None", "True", "False")
    return f"My{title or 'Bot'}" if is_taken or not title.isidentifier() else title
