"""For each kind of run, the page says what the terminal said."""

import json

import pytest
from browsing import serve
from driver import SHORT_ROUNDS
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browsers-1")

GAME = ("--single-round", "--seed", 1, "--out", "run")
RUNS = {
    "host": ("host expert random", "is ahead by more than luck"),
    "forfeits": ("host flaky.py random --matches 20", "forfeit"),
    "retirement": ("host dies.py random", "retirement"),
    "margins": ("compare greedy expert --elo0 -150 --elo1 -100", "not 150 Elo or more below"),
    "worse": ("compare random expert", "is in fact worse"),
    "undecided": ("compare greedy expert --elo0 -60 --elo1 -55 --matches 40", "more"),
    "against": ("compare expert random --against greedy --matches 400", "expert"),
    "tune": ("tune flaky.py --range rate=0:0.05 --matches 48", "Searched from"),
    "tournament": ("tournament greedy random flaky.py dies.py --matches 60", "Rank"),
}
FLAKY = """
    def setup(self, rate=0.1):
        self.rate = rate

    def choose(self, view):
        assert view.rng.random() > self.rate
        return super().choose(view)
    """


def words(text):
    return [word for word in text.split() if word.strip("─")]


def assert_agrees(page, url, printed):
    page.goto(url)
    shown = page.locator("#standings :is(th, td, p)").all_text_contents()
    assert words(" ".join(shown)) == words(printed)


@pytest.mark.parametrize("kind", RUNS)
def test_the_page_has_the_terminals_words(arena, page, kind):
    arena.greedy("flaky.py", body=FLAKY)
    arena.bot("dies.py", "os._exit(1)", "import os")
    command, said = RUNS[kind]
    done = arena(*command.split(), *GAME, status=None)
    printed, failure = done.stdout, done.stderr.partition("Error: ")[2]
    assert said in printed
    size = printed.index(". The logs are in")
    private = "These bots choose alike"
    result = printed[: printed.rindex("\n", 0, size)].partition(private)[0]
    url = serve(arena, "run").url
    assert_agrees(page, url, f"{result} {failure}")
    assert str(arena.folder) not in page.content()


def test_after_a_retirement_the_chart_ends_at_the_table_and_the_others_set_the_scale(arena, page):
    arena.bot("hopeless.py", "return view.legal_actions[-1]")
    arena("ladder", "add", "expert", "random", "hopeless.py", *GAME[:3], *SHORT_ROUNDS)
    arena("ladder", "run", "--matches", 400)
    arena("ladder", "retire", "hopeless")
    url = serve(arena, "ladder").url
    page.goto(url)
    expect(page.locator(".chart .line")).to_have_count(2)
    ratings = {bot["name"]: bot["rating"] for bot in arena.json("ladder", "show")["bots"]}
    lines = json.loads(page.locator(".chart").get_attribute("data-chart"))["lines"]
    assert {line["name"]: line["y"][-1] for line in lines} == pytest.approx(ratings, abs=0.2)
    ends = page.locator(".interval .range").evaluate_all(
        "bars => bars.flatMap(bar => ['x1', 'x2'].map(x => parseFloat(bar.getAttribute(x))))"
    )
    assert max(ends[:4]) - min(ends[:4]) > 90
    printed = arena("ladder", "show").stdout
    assert_agrees(page, url, printed.partition("Head to head")[0])
