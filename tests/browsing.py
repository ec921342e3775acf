"""Helpers for the tests of pages."""

import json
import urllib.error
import urllib.request

import pytest

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 720}
in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def serve(arena, *arguments, command="web", port=0, afresh=False):
    start = arena.start_afresh if afresh else arena.start
    running = start(command, *arguments, "--listen", f"127.0.0.1:{port}")
    running.url = running.expect(r"http://\S+")[0]
    return running


def fetch(url, body=None, **headers):
    """Return the status and the text."""
    data = None if body is None else json.dumps(body).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(url, data, headers)) as got:
            return got.status, got.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def follow(link):
    """Click a link or a button, and wait until the page that it opens has loaded.

    A plain click returns sooner. The page may then be half read and without its scripts, and in
    Firefox a `goto` at that moment fails as "interrupted by another navigation".
    """
    link.click()
    link.page.wait_for_load_state()


def fits(page):
    """Assert that the page fits the window, and name any elements that stick out."""
    page.wait_for_load_state()  # Its styles may still be on their way.
    too_wide = page.evaluate(
        """document.documentElement.scrollWidth <= innerWidth ? null
        : [...document.querySelectorAll("body *")]
            .filter((each) => each.getBoundingClientRect().right > innerWidth)
            .map((each) => each.outerHTML.slice(0, 200))"""
    )
    assert too_wide is None, too_wide
    return True


def box(page, selector):
    """Find and measure an element in one step, since a redraw may replace it."""
    page.locator(selector).first.wait_for(state="attached")
    return page.evaluate(
        "s => document.querySelector(s).getBoundingClientRect().toJSON()", selector
    )


def in_view(page, selector):
    found, size = box(page, selector), page.viewport_size
    across = found["left"] >= 0 and found["right"] <= size["width"]
    return across and 0 <= found["top"] < found["bottom"] <= size["height"]


def is_on_top(page, selector):
    """Return whether each such element is inside the window, and a tap at its centre reaches it."""
    return page.locator(selector).evaluate_all(
        """nodes => nodes.length > 0 && nodes.every((node) => {
            const { left, top, right, bottom } = node.getBoundingClientRect();
            const hit = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
            return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight
                && node.contains(hit);
        })"""
    )
