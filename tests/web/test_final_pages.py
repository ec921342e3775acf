"""A final, as a spectator sees it on a phone."""

import shutil
from pathlib import Path

import pytest
from browsing import PHONE, box, fits, in_view
from contesting import Served
from driver import read_log, write_log
from playwright.sync_api import expect

from arena.contest.final.status import FinalProgress, final_lock, save_progress
from arena.store.run import open_run

pytestmark = pytest.mark.xdist_group("browsers-2")


def test_open_pages_follow_a_final_to_its_podium_and_its_replays_and_its_reopening(
    arena, sandbox, page
):
    shutil.copytree(Path(__file__).parents[1] / "released/contest_3", arena.folder / "contest")
    contest, final = open_run(arena.folder / "contest"), open_run(arena.folder / "contest/final")
    log, result = read_log(final.folder), page.locator("#result")
    write_log(final.folder, log[:4])
    site = Served(arena, {}).serve()
    page.set_viewport_size(PHONE)

    with final_lock(contest):
        save_progress(final, FinalProgress(stage=1, stage_done=0.5, seconds_left=300))
        page.goto(f"{site.url}final")
        expect(result).to_contain_text("About 5 min left")
        expect(page.locator("[aria-current] progress")).to_have_attribute("value", "0.5")
        expect(page.locator("#cut")).to_have_text("The best 2 go on")
        assert fits(page)
        assert {site.ask(path).status for path in ("/final/stages/1", "/final/matches/1")} == {404}
        page.goto(site.url)
    expect(result).to_contain_text("Play has stopped, because its program is no longer running")

    write_log(final.folder, log)
    expect(page.locator(".podium b")).to_have_text(["bob", "cy", "ann"])
    expect(page.locator("#featured .felt")).to_contain_text("cy")
    assert in_view(page, ".podium") and fits(page)
    first, second = (box(page, f".podium li:nth-child({place})") for place in (1, 2))
    assert second["right"] <= first["left"] and first["top"] < second["top"]
    for link in ("The final's table, stages and replays", "Stage 2", "bob", "20 matches", "▸ 7"):
        page.get_by_role("link", name=link, exact=True).click()
        assert fits(page)
    expect(page.locator(".felt")).to_contain_text("bob")

    page.goto(site.url)
    arena("contest", "disqualify", "bob")
    expect(result).to_contain_text("reopened because bob was disqualified")
    expect(page.locator(".podium")).to_have_count(0)
    assert site.ask("/final.zip").status == site.ask("/final/matches/7").status == 404
    for query in ("team=bob", "team=ann&opponent=ann", "opponent=cy&page=x"):
        assert site.ask(f"/final/stages/1?{query}").status == 404

    arena("contest", "disqualify", "bob", "--undo")
    expect(page.locator(".podium")).to_have_count(1)
    page.goto(f"{site.url}final/stages/2")
    expect(page.locator("#stage")).to_contain_text("bob")
    arena("contest", "disqualify", "bob")
    expect(page.get_by_role("alert")).to_contain_text("has not ended", timeout=30_000)
