"""What the tests of reading submissions share."""

import json
import re


def code(mark):
    return f"from uno_sdk import Bot\nclass B(Bot):\n    def choose(self, view): ...  # {mark}\n"


def notebook(*cells):
    text = [{"cell_type": "markdown", "source": ["# Notes"]}]
    cells = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"cells": text + cells, "nbformat": 4})


def marks(field):
    return {
        bot.name: re.search(r"\.\.\. +# (\w[\w-]*)", bot.path.read_text())[1] for bot in field.bots
    }
