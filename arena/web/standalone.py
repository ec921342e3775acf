"""One match as a single HTML file, which needs no server."""

from __future__ import annotations

import json
from pathlib import Path

from arena.store.records import Record
from arena.web.match_data import match_data

STATIC = Path(__file__).parent / "static"

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src 'unsafe-inline';
    style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>Match {match} · UNO Arena</title>
<style>{styles}</style>
<main></main>
<script type="application/json" id="views">{views}</script>
<script>{scripts}
showSavedMatch(JSON.parse(document.getElementById("views").textContent));
</script>
</html>
"""


def standalone_page(record: Record, viewer: int | None, notes: bool) -> str:
    """With a `viewer`, the file has only that seat's view. Otherwise it has them all."""
    viewers = [None, *range(len(record.bots))] if viewer is None else [viewer]
    views = json.dumps([match_data(record, seat, notes) for seat in viewers], separators=(",", ":"))

    def files(*names: str) -> str:
        return "\n".join((STATIC / name).read_text(encoding="utf-8") for name in names)

    return _PAGE.format(
        match=record.match,
        views=views.replace("<", "\\u003c"),  # So that no name can close the script element.
        styles=files("page.css", "table.css"),
        scripts=files("dom.js", "cards.js", "replay.js"),
    )
