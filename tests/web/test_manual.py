"""A contest's manual, in a browser."""

import pytest
from browsing import DESKTOP, PHONE, fits
from contesting import Contest
from playwright.sync_api import expect

from arena.contest.web.docs import CONTENTS

pytestmark = pytest.mark.xdist_group("browsers-2")


def test_a_stranger_sees_the_cards_and_learns_which_field_is_a_rank(arena, sandbox, page):
    contest = Contest(arena, house="[]").serve()
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        page.goto(contest.url)
        page.get_by_role("link", name="Docs", exact=True).click()
        expect(page.locator("#hand").get_by_role("img", name="red Skip")).to_be_visible()
        for label in CONTENTS.values():
            page.get_by_label("Manual").get_by_role("link", name=label, exact=True).click()
            expect(page.locator("[aria-current=page]")).to_have_text(label)
            assert fits(page), label
    page.get_by_role("link", name="Cards and notation").click()
    skip = page.get_by_role("row").filter(has=page.get_by_role("img", name="green Skip"))
    expect(page.locator("#card-fields th").nth(3)).to_have_text(".rank")
    expect(skip.locator("td").nth(3)).to_have_text('"S"')
