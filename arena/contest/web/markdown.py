"""The rendering of Markdown as HTML that is safe to put in a page."""

from __future__ import annotations

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from arena.text.controls import escape_controls

# With `html` off, tags stay text. The library also refuses links that would run a script.
PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def to_html(tokens: list[Token]) -> Markup:
    return Markup(PARSER.renderer.render(tokens, PARSER.options, {}))


def safe_markdown(text: str) -> Markup:
    """Return an organiser's text as HTML. Its headings rank below the page's own title."""
    tokens = PARSER.parse(escape_controls(text.replace("\r\n", "\n")))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{max(2, int(token.tag[1]))}"
        for child in token.children or []:
            if child.type == "image":  # Pages load nothing from other sites, so it becomes a link.
                _make_link(child)
    return to_html(tokens)


def _make_link(image: Token) -> None:
    address = image.attrs["src"]
    link = Markup('<a href="{}">{}</a>').format(address, image.content or address)
    image.type, image.content = "html_inline", str(link)
