"""The Jinja environment, with the filters and functions that templates may call."""

from __future__ import annotations

import datetime
from pathlib import Path

import jinja2
from markupsafe import Markup

from arena.analysis.narration import why_forfeited
from arena.analysis.review import wording
from arena.results.document import BotName, Estimate, TextTable
from arena.text.controls import escape_controls
from arena.text.labels import labels_of
from arena.text.reasons import describe_faults
from arena.text.units import count
from arena.web import drawings
from arena.web.urls import Links
from uno_engine import Rules
from uno_engine.words import rules as rule_words

STATIC = Path(__file__).parent / "static"
_ARENA = STATIC.parents[1]
_FEATURE_TEMPLATES = {
    "contest": jinja2.FileSystemLoader(_ARENA / "contest/web/templates"),
    "human": jinja2.FileSystemLoader(_ARENA / "human/templates"),
}
"""The loaders of features' own templates, which are named like `contest/home`."""


def _moment(seconds: float) -> Markup:
    """Return a time in UTC, which dom.js rewrites in the reader's own time zone."""
    tag = Markup('<time data-drawn data-key="{0}" datetime="{0}">{1} UTC</time>')
    moment = datetime.datetime.fromtimestamp(int(seconds), datetime.UTC)
    return tag.format(moment.isoformat(), f"{moment:%Y-%m-%d %H:%M}")


def _sentence(text: str) -> str:
    """Return text with a capital first letter, unless it begins with a name such as bot.py."""
    return text if "." in text.partition(" ")[0][:-1] else text[:1].upper() + text[1:]


_templates = jinja2.Environment(
    loader=jinja2.ChoiceLoader(
        [jinja2.FileSystemLoader(_ARENA / "web/templates"), jinja2.PrefixLoader(_FEATURE_TEMPLATES)]
    ),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: escape_controls(value) if type(value) is str else value,
)
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_templates.filters["whole"] = "{:,}".format
_templates.filters["sentence"] = _sentence
_templates.filters["moment"] = _moment
_templates.tests.update(
    table=lambda part: isinstance(part, TextTable),
    bot=lambda cell: isinstance(cell, BotName),
    estimate=lambda cell: isinstance(cell, Estimate),
)
_templates.globals.update(
    table_styles=["cards.css", "table.css", "seat.css", "sheet.css"],
    table_scripts=[
        "cards.js",
        "layout.js",
        "seat.js",
        "motion.js",
        "sentences.js",
        "sheet.js",
        "table.js",
    ],
    count=count,
    describe_faults=describe_faults,
    drawings=drawings,
    labels_of=labels_of,
    Rules=Rules,
    rule_words=rule_words,
    why_forfeited=why_forfeited,
    wording=wording,
    source_of=lambda name: (STATIC / name).read_text(encoding="utf-8"),
    identity="",
    playing=False,
    problems=(),
    pending=False,
    alone=False,
    private=False,
)


def render(page: str, links: Links | None, /, **variables: object) -> str:
    """Return a page's HTML. With no `links` it has its styles and scripts inline, and no links."""
    return _templates.get_template(f"{page}.html").render(links=links, **variables)
