"""Drafts from the site's editor, and their tries."""

import html
import re
import shutil
from itertools import pairwise

import pytest
from contesting import GOOD, Contest, configured
from driver import ROOT, wait_for

from arena.bots.starters import LANGUAGES
from arena.contest.practice.drafts import EDITABLE, Draft, starter

STARTER = starter("python").code


@pytest.fixture(scope="module")
def contest(shared_arena, sandbox):
    return Contest(
        shared_arena, "ann", "bob", "cy", try_rounds=8, try_seconds=300, signup_code='"sesame"'
    ).serve()


def send(contest, team, code, do="try", language="python", opponent="greedy"):
    form = {"code": code, "language": language, "opponent": opponent, "do": do}
    return contest.ask("/team/draft", team, form)


def report(contest, team):
    def ended():
        page = contest.ask("/team?following", team).text
        return 'data-state="ended"' in page and page

    return html.unescape(wait_for(ended, "a try").partition('id="try"')[2])


def tried(contest, team, code, **more):
    assert send(contest, team, code, **more).status == 303
    return report(contest, team)


def in_textarea(answer):
    return html.unescape(re.search(r"(?s)<textarea[^>]*>\n(.*)</textarea>", answer.text)[1])


@pytest.mark.parametrize(
    ("language", "failure", "line"),
    [
        ("python", 'File "/bot/bot.py", line 9, in a\nFile "/bot/bot.py", line 4, in b', 4),
        ("python", 'File "/bot/bot.py", line 3\nFile "/lib/uno_sdk/bot.py", line 7', 3),
        ("python", 'File "/bot/bot.py", line 999', None),
        ("cpp", "bot.cpp:2:1: warning: x\nbot.cpp:5:3: error: y\nbot.cpp:6:3: error: z", 5),
        (
            "cpp",
            "In file included from bot.cpp:5:\nbot.cpp:9:14:   required from here\na.h:4: error",
            9,
        ),
        ("java", "at Bot.choose(Bot.java:7)\nat Bot.main(Bot.java:9)", 7),
        ("javascript", "played R5 on B7", None),
    ],
)
def test_a_failure_is_put_at_the_drafts_own_line(language, failure, line):
    assert Draft(language, "\n" * 10).line_in(failure) == line


def test_every_starter_can_be_edited():
    assert tuple(EDITABLE) == LANGUAGES
    assert all("choose" in starter(language).code for language in LANGUAGES)


def test_a_try_is_played_in_the_sandbox_and_enters_nothing(contest):
    secret = contest.arena.folder / "contest/contest.toml"
    probe = f"import os\nprint('sees', os.path.exists({str(secret)!r}))\nprint('x' * 99999)\n"
    page = tried(contest, "ann", probe + GOOD, opponent="random")
    assert "against random" in page and re.search(r"It won [\d.]+% of 8 matches", page)
    assert "sees False" in page and "bytes are left out" in page and len(page) < 30_000
    replay = re.search(r'href="\.(/team/tries/1/\d+)"', page)[1]
    assert [contest.ask(replay, team).status for team in ("ann", "bob", None)] == [200, 404, 401]
    assert contest.ask("/api/versions/1", "ann").status == 404
    assert "ann@draft" not in contest.ask("/matches").text

    page = tried(contest, "ann", STARTER.replace("action.card.is_wild", "action.card.wild_"))
    assert 'data-line="13"' in page and "AttributeError" in page
    assert 'href="./docs/notation"' in page and 'href="./docs/sdk"' in page
    assert "Try 1, against random" in page and contest.ask(replay, "ann").status == 200


@pytest.mark.parametrize(
    ("language", "program", "good", "bad", "said"),
    [
        ("cpp", "g++", "#include <iostream>", "int a = b;\n#include <no_such>", "no_such"),
        ("javascript", "node", "decision.hand", "decision.hands", "TypeError"),
    ],
)
def test_other_languages_fail_at_their_line(contest, language, program, good, bad, said):
    if not shutil.which(program):
        pytest.skip(f"it needs {program}")
    code = starter(language).code.replace(good, bad)
    line = code[: code.index(bad) + len(bad)].count("\n") + 1
    page = tried(contest, "bob", code, language=language)
    assert f'data-line="{line}"' in page and said in page and 'href="./docs/protocol"' in page


def test_every_bot_in_the_tutorial_and_the_guide_plays_when_it_is_pasted_in(contest):
    pages = [(ROOT / f"docs/{name}.md").read_text() for name in ("entering", "writing-a-bot")]
    tutorial, guide = (re.findall(r"(?s)```python\n(.*?)```", page) for page in pages)
    assert tutorial[0] == STARTER
    with configured(contest.arena, try_rounds=2):
        for code in [*tutorial[1:], *(code for code in guide if "def choose" in code)]:
            assert "It won" in tried(contest, "ann", code), code


def test_a_draft_that_hangs_is_told_so(contest):
    hangs = STARTER.replace(
        "plays =", "print('Here', end='', flush=True); __import__('time').sleep(99); plays ="
    )
    with configured(contest.arena, try_rounds=2000):
        page = tried(contest, "bob", hangs)
    assert "ran out of time" in page and 'data-line="6"' in page and "Watch it play" in page
    assert re.search(r'(?s)id="output".*?>(.*?)</pre>', page)[1] == "Here"
    replay = contest.ask(re.search(r'href="\.(/team/tries/[^"]+)"', page)[1], "bob").text
    assert "forfeits after 1 fault (timeout)" in replay and "retirement" not in replay


def test_a_failure_is_told_once_and_in_its_own_words(contest):
    page = tried(contest, "ann", "print('Loading')\n1 / 0")
    assert 'id="cause">bot.py failed to import: ZeroDivisionError' in page
    assert re.search(r'(?s)id="output".*?>(.*?)</pre>', page)[1] == "Loading\n"
    page = tried(contest, "ann", STARTER.replace("return best", "1 / 0"), do="submit")
    assert 'data-line="16"' in page and 'id="cause">ZeroDivisionError' in page


def test_a_teammates_code_is_called_newer_only_while_it_is(contest):
    team = contest.arena.json("contest", "invite", "pair")["tokens"]["pair"]
    send(contest, team, "# First", "save")
    contest.send(team, "# Theirs", "theirs.py")
    assert (
        "saved something newer: version 1"
        in contest.ask("/team?since=1&open=language:cpp", team).text
    )
    send(contest, team, "# Second", "save")
    assert "also saved something: version 1" in contest.ask("/team?since=1", team).text


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ("best", "choose returned None"),
        ("return view.hand[0] if view.hand[0] not in plays else 'catch'", "Legal: "),
        ("return plays", "is not an action"),
    ],
)
def test_an_illegal_answer_is_put_at_the_line_that_returned_it(contest, wrong, said):
    page = tried(contest, "ann", STARTER.replace("return best", wrong))
    assert 'data-line="16"' in page and said in re.search(r'id="cause">(.*)', page)[1]


def test_a_crash_is_told_even_if_starting_again_would_outlast_the_try(contest):
    code = "import os, time\ntime.sleep(1.5)\n" + STARTER.replace("return best", "os.abort()")
    with configured(contest.arena, try_seconds=1):
        page = tried(contest, "ann", code)
    assert "signal 6 (Aborted)" in page and "No match ended" not in page


@pytest.mark.parametrize(
    ("language", "program", "before", "printing"),
    [
        ("python", "sh", "plays = [", "print('top', view.top); view.note('why'); "),
        ("javascript", "node", "const hand", "console.error('top', decision.top); "),
    ],
)
def test_what_a_draft_prints_is_shown_at_the_decision_that_printed_it(
    contest, language, program, before, printing
):
    if not shutil.which(program):
        pytest.skip(f"it needs {program}")
    code = starter(language).code.replace(before, printing + before)
    page = tried(contest, "bob", code, language=language)
    scenes = contest.ask(re.search(r'data-source="\.([^"]+)', page)[1], "bob").json["scenes"]
    noted = [
        (earlier["top"], scene["note"]) for earlier, scene in pairwise(scenes) if scene["note"]
    ]
    ending = "\nwhy" if language == "python" else ""
    assert len(noted) > 2 and all(note == f"top {top}{ending}" for top, note in noted)


def test_a_java_draft_plays_with_the_package_line_that_an_ide_gave_it():
    code = Draft("java", "// Mine\npackage a.cards;\nclass Bot {}").files()["Bot.java"]
    assert code == b"// Mine\n/* package a.cards; */\nclass Bot {}"


def test_a_slow_draft_is_stopped_at_the_limit_and_a_team_has_one_try_at_a_time(contest):
    slow = STARTER.replace(
        "        plays =", "        __import__('time').sleep(0.5)\n        plays ="
    )
    with configured(contest.arena, try_seconds=1, tries_per_hour=2):
        assert send(contest, "cy", slow).status == 303
        assert "one try at a time" in send(contest, "cy", slow).text
        assert "within the limit of 1 s" in report(contest, "cy")
        assert "failed to import" in tried(contest, "cy", "(")
        assert "limit is 2 tries per hour" in send(contest, "cy", slow).text


def test_a_team_opens_and_downloads_its_own_code_as_it_was_sent(contest):
    team = contest.arena.json("contest", "invite", "..Dee")["tokens"]["..Dee"]
    assert in_textarea(contest.ask("/team", team)) == STARTER
    odd = "\n# </textarea> &amp; \x0c é\n"
    send(contest, team, odd.replace("\n", "\r\n"), "save")
    assert in_textarea(contest.ask("/team", team)) == odd
    contest.send(team, GOOD, "mine.py")
    contest.send(team, b"PK", "two.zip")
    assert in_textarea(contest.ask("/team", team)) == GOOD
    file = re.search(r"/team/drafts/\d+/file", contest.ask("/team", team).text)[0]
    assert contest.ask(file, team).text == odd
    assert [contest.ask(file, other).status for other in ("ann", None)] == [404, 401]
    assert contest.ask("/team/versions/2/file", team).body == b"PK"
    assert in_textarea(contest.ask("/team?open=starter:java", team)) == starter("java").code
    asked = ("version:1", "version:2", "version:3", "version:x", "draft:../x", "starter:x")
    statuses = [contest.ask(f"/api/team/code?open={each}", team).status for each in asked]
    assert statuses == [200, 409, 404, 404, 404, 404]


def test_a_draft_in_another_language_is_entered_and_opens_again_as_that_version(contest):
    if not shutil.which("node"):
        pytest.skip("it needs node")
    draft = starter("javascript")
    send(contest, "bob", draft.code, "submit", "javascript")
    version = contest.verdict("bob", 1)
    assert (version["state"], version["file"]) == ("accepted", "JavaScript bot.zip")
    assert contest.ask("/api/team/code?open=version:1", "bob").json == vars(draft)


def test_a_refused_form_keeps_what_was_typed(contest):
    code = "# <b>mine</b>"
    with configured(contest.arena, closes="2001-01-01"):
        closed = [send(contest, "ann", code, do) for do in ("try", "submit")]
        page = contest.ask("/team?open=starter:python", "ann").text
    assert "can no longer try or submit" in page and "press <b>Try it" not in page
    others = [send(contest, None, code), send(contest, "ann", code, opponent="bob")]
    answers = [(answer.status, in_textarea(answer)) for answer in closed + others]
    assert answers == [(403, code), (403, code), (401, code), (404, code)]
    large = send(contest, "ann", "#" * 300_000)
    assert (large.status, len(in_textarea(large))) == (413, 300_000) and "256 KiB" in large.text
    sign_up = contest.ask("/sign-up", body={"name": 'A "team"', "code": "sesam"}).text
    assert 'value="A &#34;team&#34;"' in sign_up and 'value="sesam"' in sign_up
    assert 'value="mistyped"' in contest.ask("/sign-in", body={"token": "mistyped"}).text
