"""The site's manual, which is rendered from the Markdown docs that the package ships."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass

from markdown_it.token import Token
from markupsafe import Markup

from arena.contest.web.markdown import PARSER, to_html
from arena.contest.web.wheel import project_file

PROTO = "proto/uno_arena/v1/referee.proto"
_RENAMED = {"writing-a-bot": "guide", "entering": "tutorial"}
_OWN_PAGES = {("rules", "notation"): "notation"}
"""The sections that become separate pages, keyed by their file and anchor."""


@dataclass(frozen=True)
class ManualPage:
    """One page of the manual, as HTML whose links are relative to /docs/."""

    title: str
    html: Markup
    sections: dict[str, str]
    """The main headings, by their anchors."""


@functools.cache
def manual_pages() -> dict[str, ManualPage]:
    """Return every page, by the last part of its address."""
    pages: dict[str, tuple[str, list[Token]]] = {}
    places: dict[tuple[str, str], str] = {}
    for path in sorted(project_file("docs").glob("*.md")):
        file = path.stem
        places[file, ""] = name = _RENAMED.get(file, file)
        tokens = PARSER.parse(path.read_text("utf-8"))
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            if token.type == "heading_open" and following:
                anchor = re.sub(r"[^\w -]", "", following.content).replace(" ", "-").lower()
                if token.tag == "h2":
                    name = _OWN_PAGES.get((file, anchor), places[file, ""])
                token.attrs["id"], places[file, anchor] = anchor, f"{name}#{anchor}"
            pages.setdefault(name, (file, []))[1].append(token)
    return {name: _page(file, tokens, places) for name, (file, tokens) in pages.items()}


@functools.cache
def sdk_fields() -> list[dict[str, str]]:
    """Return the fields in the SDK reference's tables, for the editor's autocompletion."""
    text = project_file("docs/sdk.md").read_text("utf-8")
    plain = re.sub(r"\[(.*?)\]\([\w.#-]+\)", r"\1", text).replace("`", "")
    name = r"^\| (?P<owner>view|card|action)\.(?P<name>\w+)[^|]* \| "
    cells = r"(?P<type>.*) \| (?P<example>.*) \| (?P<meaning>.*) \|$"
    return [found.groupdict() for found in re.finditer(name + cells, plain, re.M)]


def _page(file: str, tokens: list[Token], places: dict[tuple[str, str], str]) -> ManualPage:
    raised_by, sections = int(tokens[0].tag[1]) - 1, {}
    for place, token in enumerate(tokens):
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{int(token.tag[1]) - raised_by}"
        if token.type == "heading_open" and token.tag == "h2":
            sections[str(token.attrs["id"])] = tokens[place + 1].content.replace("`", "")
        _relink(token.children or [], file, places)
    return ManualPage(tokens[1].content, to_html(tokens), sections)


def _relink(inline: list[Token], file: str, places: dict[tuple[str, str], str]) -> None:
    """Point links at the site's pages. A link to a file that the site lacks becomes plain text."""
    is_dropped = False
    for token in inline:
        if token.type == "link_open":
            address = _address_of(str(token.attrs["href"]), file, places)
            token.hidden = is_dropped = address is None
            token.attrs["href"] = address or ""
        elif token.type == "link_close":
            token.hidden = is_dropped
        elif token.type == "image":  # The package does not include the pictures.
            token.type, token.content = "text", ""


def _address_of(link: str, file: str, places: dict[tuple[str, str], str]) -> str | None:
    target, _, anchor = link.partition("#")
    if "://" in target:
        return link
    if target == f"../{PROTO}":
        return "referee.proto"
    return places.get((target.removesuffix(".md") or file, anchor))
