"""A class's tournament, what happens after it, and its report."""

import csv
import json
import re
import shutil
import urllib.request
from collections import Counter

import pytest
from driver import ROOT, SHORT_ROUNDS, Arena, read_log

from arena import open_run

FLAGS = ("--entries", "in", "--names", "names.csv", "--baseline", "random", "--out", "cup")
UPDATE = ("tournament", *FLAGS[:4], "--out", "cup", "--update")
NOISY = """
    def choose(self, view):
        view.note("note-of-{0}")
        print("output-of-{0}")
        source_of_{0} = 1 / (view.rng.random() > 0.01)
        return super().choose(view) if len(view.hand) % {1} else view.legal_actions[0]
    """


@pytest.fixture(scope="module")
def played(shared_arena, sandbox):
    arena = shared_arena
    arena.greedy("in/ann_LATE_9001_5001_s9001.py", body=NOISY.format("ann", 2))
    arena.greedy("in/bob_9002_5002_bot.py", body=NOISY.format("bob", 3))
    arena.bot("in/cy_9003_5003_bot.py", "return view.legal_actions[-1]")
    shutil.copy(ROOT / "sample_bots/expert.py", arena.folder / "in/di_9004_5004_mine.py")
    arena.bot("in/ed_9005_5005_s9005.py", top="print('output-of-ed')\nimport sklearn.tree")
    arena.write("in/ed_9005_5006_requirements.txt", "scikit-learn==1.0")
    arena.write("names.csv", "9001,Ann\n9002,=Bob\n9003,Cy\n9004,Di\n9005,Ed\n")
    game = ("--single-round", "--seed", "the-hidden-seed", "--matches", 600, *SHORT_ROUNDS)
    arena.done = arena("tournament", *FLAGS, *game, "--json")
    return arena


@pytest.fixture
def cup(played, tmp_path):
    shutil.copytree(played.folder, tmp_path, dirs_exist_ok=True)
    with Arena(tmp_path) as arena:
        yield arena


@pytest.fixture(scope="module")
def revised(played, tmp_path_factory):
    """The cup and its report after a resubmission, more matches, a new baseline and a ruling."""
    folder = tmp_path_factory.mktemp("revised")
    shutil.copytree(played.folder, folder, dirs_exist_ok=True)
    with Arena(folder) as arena:
        arena.bot("in/cy_LATE_9003_6000_bot-1.py", "return [*view.legal_actions][-1]")
        arena.write("in/di_LATE_9004_6001_mine.py", "def choose(")
        arena.updated = arena.json(*UPDATE, "--matches", 700, "--baseline", "Di")
        arena.again = arena.json(*UPDATE, "--matches", 700)
        arena("ladder", "disqualify", "=Bob", "--dir", "cup")
        arena("report", "cup", "--out", "revised")
        yield arena


def rows(result):
    return {bot["name"]: bot for bot in result["bots"]}


def test_the_result_has_ranges_tiers_a_baseline_and_the_copy(played):
    result, bots = played.done.json, rows(played.done.json)
    assert (bots["Cy"]["rank_range"], bots["Cy"]["beats_baseline"]) == ([5, 5], False)
    assert (bots["Di"]["beats_baseline"], bots["random"]["beats_baseline"]) == (True, None)
    assert bots["Di"]["tier"] == 1 < bots["random"]["tier"] < bots["Cy"]["tier"]
    log = read_log(played.folder / "cup")
    scored = sum(m["scores"][m["bots"].index("Di")] for m in log if "Di" in m["bots"])
    assert bots["Di"]["points"] == scored
    assert [group["bots"] for group in result["alike"]] == [["sample:expert", "Di"]]
    assert "organiser must add the package scikit-learn" in result["broken"][0]["reason"]
    assert "requirements.txt is not installed (scikit-learn)" in played.done.stderr
    assert (
        "Di: the same choice as the sample bot expert"
        in played("ladder", "show", "--dir", "cup").stdout
    )


def test_new_submissions_play_only_what_they_miss_and_replace_their_rows(cup):
    before = read_log(cup.folder / "cup")
    assert "add --update" in cup.refuses("tournament", *FLAGS)
    cup.greedy("in/cy_LATE_9003_6000_bot-1.py")
    cup.bot("in/ed_9005_6001_s9005.py")
    cup.write("in/bob_9002_6002_bot.py", "def choose(")
    done = cup("tournament", *FLAGS, "--update", "--json")
    bots, log = rows(done.json), read_log(cup.folder / "cup")
    assert "=Bob's submission is not taken, so the earlier one still counts" in done.stderr
    assert not done.json["broken"]
    assert {name: bot["matches"] for name, bot in bots.items()} == dict.fromkeys(
        ["Ann", "=Bob", "Cy", "Di", "Ed", "random"], 300
    )
    assert (bots["Cy"]["version"], bots["Cy"]["beats_baseline"]) == ("Cy@2", True)
    assert log[:600] == before
    added = Counter(frozenset(match["bots"]) for match in log[600:])
    assert set(added.values()) == {60} and all(pair & {"Cy@2", "Ed"} for pair in added)
    same = cup.json("tournament", *FLAGS, "--update")
    assert (same["matches"], same["void_matches"], len(log)) == (15 * 60, 4 * 60, 600 + 9 * 60)

    (cup.folder / "in/cy_LATE_9003_6000_bot-1.py").unlink()
    again = cup.json("tournament", *FLAGS, "--update")
    assert rows(again)["Cy"]["version"] == "Cy"
    assert (again["matches"], again["matches"] + again["void_matches"]) == (900, len(log) + 60)
    cup("verify", "cup")


def test_a_disqualified_bots_matches_leave_every_figure_until_it_is_restored(cup):
    show = ("ladder", "show", "--dir", "cup")
    before = cup.json(*show)
    cup("ladder", "disqualify", "Di", "--dir", "cup")
    after = cup.json(*show)
    log = [m for m in read_log(cup.folder / "cup") if "Di" not in m["bots"] and "Ann" in m["bots"]]
    seats = [(match, match["bots"].index("Ann")) for match in log]
    ann = rows(after)["Ann"]
    assert (ann["matches"], ann["wins"], ann["points"], ann["faults"]["error"]) == (
        180,
        sum(seat in match["winners"] for match, seat in seats),
        sum(match["scores"][seat] for match, seat in seats),
        sum(fault["seat"] == seat for match, seat in seats for fault in match["faults"]),
    )
    assert (rows(after)["Di"]["rank"], "Di" in after["head_to_head"]) == (None, False)
    with (cup.folder / "cup/standings.csv").open(encoding="utf-8-sig") as file:
        (out,) = (row for row in csv.DictReader(file) if row["name"] == "Di")
    assert (out["note"], out["rating"], out["low"]) == ("disqualified", "", "")
    cup("ladder", "restore", "Di", "--dir", "cup")
    assert cup.json(*show) == before


def test_every_reader_counts_the_same_matches(cup):
    cup("ladder", "disqualify", "Di", "--dir", "cup")
    void = {match["match"] for match in read_log(cup.folder / "cup") if "Di" in match["bots"]}
    standings, stats = cup.json("ladder", "show", "--dir", "cup"), cup.json("stats", "cup")
    counted = {"Ann": 180, "=Bob": 180, "Cy": 180, "random": 180}
    assert standings["matches"] == stats["matches"] == 600 - len(void) == 360
    assert (standings["rounds"], standings["void_matches"]) == (360, 240)
    for result in (stats, cup.json("review", "cup")):
        assert {name: bot["matches"] for name, bot in rows(result).items()} == counted
    assert rows(cup.json("stats", "cup", "--bot", "Di"))["Di"]["matches"] == 240
    assert void.isdisjoint(each.match for each in open_run(cup.folder / "cup").decisions("Ann"))

    cup("export", "cup", "--format", "csv")
    with (cup.folder / "cup/export/matches.csv").open() as file:
        assert {int(r["match_id"]) for r in csv.DictReader(file) if r["void"] == "true"} == void

    url = cup.start("web", "cup", "--listen", "127.0.0.1:0").expect(r"http://\S+/")[0]
    with urllib.request.urlopen(f"{url}matches?bot=Ann") as answer:
        listed = answer.read().decode()
    assert "180 found, and 60 that are void" in listed
    for number, row in re.findall(r'<tr data-key="(\d+)">(.*?)</tr>', listed, re.S):
        assert ("Void" in row) == (int(number) in void)


def test_an_update_takes_a_larger_total_and_another_baseline(revised):
    assert "can only grow" in revised.refuses(*UPDATE, "--matches", 100)
    result = revised.updated
    assert {bot["matches"] for bot in result["bots"]} == {280} and result["baseline"] == "Di"
    assert revised.again["matches"] == result["matches"] == 700
    for table in ("cup/standings.csv", "revised/marks.csv"):
        with (revised.folder / table).open(encoding="utf-8-sig") as file:
            beats = {row["name"]: row["beats_baseline"] for row in csv.DictReader(file)}
        assert (beats["Cy"], beats["Di"]) == ("no, worse", "")
    revised("verify", "cup")


def test_the_marks_describe_the_submission_that_was_graded(revised):
    with (revised.folder / "revised/marks.csv").open(encoding="utf-8-sig") as file:
        marks = {row["name"]: row for row in csv.DictReader(file)}
    assert (marks["Di"]["late"], marks["Di"]["files"]) == ("False", "di_9004_5004_mine.py")
    assert re.search(r"earlier submission.*di_LATE_9004_6001.*late.*Syntax", marks["Di"]["note"])
    assert marks["Cy"]["late"] == "True" and "cy_LATE_9003_6000" in marks["Cy"]["files"]
    page = (revised.folder / "revised/entrants/Di/index.html").read_text()
    assert "was graded: di_9004_5004_mine.py<" in page


def test_the_report_calls_a_resubmission_by_its_entrants_name(revised):
    assert rows(revised.updated)["Cy"]["version"] == "Cy@2"
    pages = [*(revised.folder / "revised").rglob("*.html")]
    assert len(pages) > 20 and not [page for page in pages if "Cy@2" in page.read_text()]


def test_the_report_leaves_out_void_matches(revised):
    log, report = read_log(revised.folder / "cup"), revised.folder / "revised"
    void = {match["match"] for match in log if {"=Bob", "Cy"} & set(match["bots"])}
    replays = {int(file.stem) for file in report.rglob("matches/*.html")}
    assert replays and void.isdisjoint(replays)
    own = (report / "entrants/Ann/index.html").read_text()
    assert set(re.findall(r"in (\d+) matches", own)) == {"210"}
    assert "against Di" in own and "against =Bob" not in own


def test_one_bot_may_be_given_without_a_list(arena):
    code = """
        import arena
        result = arena.tournament("greedy", baseline="random", single_round=True, matches=2)
        print(*sorted(bot.name for bot in result.bots), result.to_csv().count("not clearly"))
        """
    assert arena.python(code) == "greedy random 1\n"


def test_the_report_gives_everyone_their_own_and_nobody_anothers(played):
    played("report", "cup", "--out", "report")
    report = played.folder / "report"

    def text_of(folder):
        files = [file for file in (report / folder).rglob("*") if file.is_file()]
        return "".join(f"{file.relative_to(report)}\n{file.read_text()}" for file in files)

    private = r"(?:note|output|source).of.(?:ann|bob|ed)"
    site = text_of("site")
    assert not re.search(rf"{private}|hidden-seed|LATE|s900\d|_900\d_|sklearn|choose alike", site)
    for page in (report / "site").rglob("*.html"):
        for link in re.findall(r'(?:href|src)="(?!data:)([^"#]+)', page.read_text()):
            assert (page.parent / link).is_file(), link
    for name, own in {"Ann": "ann", "=Bob": "bob", "Cy": "", "Di": ""}.items():
        text = text_of(f"entrants/{name}")
        kinds = [f"note-of-{own}", f"output-of-{own}", f"source_of_{own}"] * bool(own)
        assert set(re.findall(private, text)) == set(kinds)
        assert re.search(r"<h2>Review</h2>.*?\d+ matches and \d+ rounds", text, re.S)
        assert "matches/" in text
        assert "hidden-seed" not in text and str(played.folder) not in text
        page = (report / f"entrants/{name}/index.html").read_text()
        assert (0 < page.find('id="faults"') < page.find('id="review"')) == bool(own)
        losses = page.partition("Worst losses")[2].partition("</section>")[0]
        links = re.findall(r'href="([^"#]+)', losses)
        assert len(links) == losses.count("<dt>") == 3
        assert all((report / "entrants" / name / link).is_file() for link in links)
    assert "single rounds" in site and "target=0" not in site and "Worst losses" not in site
    log = {match["match"]: match for match in read_log(played.folder / "cup")}
    shown = [log[int(page.stem)] for page in (report / "site/matches").iterdir()]
    for match in shown:
        winner = match["bots"][match["winners"][0]]
        alike = [
            m for m in log.values() if set(m["bots"]) == set(match["bots"]) and not m["faults"]
        ]
        won = [max(m["scores"]) for m in alike if m["bots"][m["winners"][0]] == winner]
        assert max(match["scores"]) == min(won)
    assert len({frozenset(match["bots"]) for match in shown}) >= 4
    assert "import sklearn.tree" in text_of("entrants/Ed")
    with (report / "marks.csv").open(encoding="utf-8-sig") as file:
        marks = {row["name"]: row for row in csv.DictReader(file)}
    assert marks.keys() == {"Ann", "'=Bob", "Cy", "Di", "Ed", "random"}
    assert [marks["Ann"][key] for key in ("student", "number", "late")] == ["ann", "9001", "True"]
    assert marks["Di"]["alike_with"] == "sample:expert" and "sklearn" in marks["Ed"]["note"]
    assert "not an empty folder" in played.refuses("report", "cup", "--out", "report")


@pytest.mark.parametrize("scoring", ["winner", "penalty"])
def test_ranking_by_points_over_a_fixed_number_of_rounds(arena, scoring):
    arena.bot("last.py", "return view.legal_actions[-1]")
    flags = ("--rank-by", "points", "--rounds", 60, "--rule", f"scoring={scoring}", "--seed", 1)
    flags += SHORT_ROUNDS
    bots = arena.json("tournament", "expert", "random", "last.py", *flags, "--out", "cup")["bots"]
    totals = Counter()
    for match in read_log(arena.folder / "cup"):
        totals.update(dict(zip(match["bots"], match["scores"], strict=True)))
    order = sorted(totals.items(), key=lambda pair: pair[1], reverse=scoring == "winner")
    assert [(bot["name"], bot["points"]) for bot in bots] == order and order[-1][0] == "last"
    for bot in bots:
        low, high = bot["points_interval"]
        assert bot["rounds"] == 60 and low < bot["points"] / 60 < high
    arena("report", "cup", "--out", "report")
    page = (arena.folder / "report/site/index.html").read_text()
    chart = json.loads(re.search(r"data-chart='(.*)'", page)[1])
    last = {line["name"]: line["y"][-1] for line in chart["lines"]}
    assert last == {name: round(points / 60, 1) for name, points in totals.items()}
    assert "Points a round, by" in page


def test_twins_are_both_entered_and_an_old_version_comes_back(arena):
    def active():
        return sorted(
            n for n, bot in rows(arena.json("ladder", "show")).items() if not bot["retired"]
        )

    arena("ladder", "add", "a=greedy", "b=greedy", "a2=random", "--single-round")
    arena("ladder", "add", "a=expert")
    assert active() == ["a", "a2", "a@2", "b"]
    arena("ladder", "add", "b=random", "--latest-only")
    assert active() == ["a2", "a@2", "b@2"]
    assert "a is back in play" in arena("ladder", "add", "a=greedy").stdout
    assert active() == ["a", "a2", "b@2"]
