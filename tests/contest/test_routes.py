"""Every route, as a stranger, as another team and as the owner."""

import io
import json
import re
import sqlite3
import zipfile

import pytest
import zstandard
from contesting import GOOD, Contest, configure
from driver import read_log, wait_for

from arena.contest.practice.tries import TRY_SEED
from arena.contest.web.app import ROUTES
from arena.contest.web.wheel import wheel_name

TALKER = (
    GOOD
    + """
    def choose(self, view):
        print("{0}_" + "OUTPUT")
        view.note("{0}_" + "NOTE")
        view.count("{0}_" + "COUNTER")
        if {1}:
            raise ValueError("{0}_" + "ERROR")  # {0}_CODE
        return super().choose(view)

    def on_event(self, event):
        self.dealt = getattr(self, "dealt", None) or getattr(event, "cards", None)
"""
)
SOMETIMES = "self.dealt and len(view.events) < 12 and sum(c.value for c in self.dealt) % 10 == {}"
SECRETS = [f"ANN_{kind}" for kind in ("CODE", "OUTPUT", "NOTE", "COUNTER", "ERROR")]


@pytest.fixture(scope="module")
def contest(shared_arena, sandbox):
    """Ann's bot prints, takes notes and now and then raises, on deals that its check never has."""
    limits = {"provisional_matches": 160, "most_matches": 160, "signup_code": '"sesame"'}
    contest = Contest(shared_arena, "ann", "bob", "cy", try_rounds=2, **limits).serve()
    contest.submit("bob")
    assert contest.submit("ann", TALKER.format("ANN", True))["state"] == "rejected"
    for rest in range(10):
        version = contest.submit("ann", TALKER.format("ANN", SOMETIMES.format(rest)))
        if version["state"] == "accepted":
            break
    contest.version = version["number"]
    wait_for(lambda: contest.rated("ann")["faults"]["error"], "a fault")
    contest.rated("bob")
    for team, rival in (("ann", "bob"), ("bob", "ann")):
        place = contest.ask("/team/challenges", team, {"rival": rival}).headers["location"]
        wait_for(lambda: "Download" in contest.ask(place[2:], team).text)  # noqa: B023
    for team, code in (("ann", TALKER.format("ANN", "len(view.events) > 12")), ("bob", GOOD)):
        form = {"language": "python", "code": code, "opponent": "greedy", "do": "try"}
        assert contest.ask("/team/draft", team, form).status == 303
        wait_for(lambda: "Watch it play" in contest.ask("/team", team).text)  # noqa: B023
    for team, number in (("ann", contest.version), ("bob", 1)):
        wait_for(lambda: "Faults" in contest.ask(f"/team/versions/{number}", team).text)  # noqa: B023
    return contest


def everything_in(answer):
    if not answer.body.startswith(b"PK"):
        return answer.text + str(answer.headers)
    with zipfile.ZipFile(io.BytesIO(answer.body)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    log = files.pop("matches.jsonl.zst", b"")
    lines = zstandard.ZstdDecompressor().stream_reader(log, read_across_frames=True).read()
    return b"".join([lines, *files.values()]).decode(errors="replace")


def addresses(contest):
    faulty = next(m["match"] for m in read_log(contest.arena.folder / "contest") if m["faults"])
    for route in (route for route in ROUTES if "GET" in route.methods):
        for number in {1, 2, contest.version, faulty} if ":int}" in route.path else [0]:
            path = re.sub(r"{(number|id):int}", str(number), route.path)
            path = path.replace("{page}", "sdk").replace("{name}", wheel_name())
            yield path.replace("{match:int}", "1").replace("{language}", "cpp")
    yield from ("/bot?name=ann", "/matches?bot=ann&faults=1", "/matches?faults=1")
    for code in ("language:python", "draft:1", "version:1", f"version:{contest.version}"):
        yield from (f"{path}?open={code}" for path in ("/team", "/api/team/code"))
    for key in ("version", "challenge"):
        yield from (f"/api/matches.zip?{key}={n}" for n in {1, 2, contest.version})
    for file in (
        "run.json",
        "contest.sqlite",
        "contest.toml",
        "drafts/ann.python",
        f"bots/ann@{contest.version}/bot.py",
    ):
        yield from (f"/{file}", f"/static/../{file}", f"/static/%2e%2e/{file}", f"/starter/{file}")


@pytest.mark.parametrize("visitor", [None, "bob", "cy", "ann"])
def test_only_the_owner_reads_its_code_output_and_notes_and_nobody_a_seed(contest, visitor):
    folder = contest.arena.folder / "contest"
    seeds = [json.loads(path.read_text())["game"]["seed"] for path in folder.rglob("run.json")]
    with sqlite3.connect(folder / "contest.sqlite") as db:
        kept = [value for (value,) in db.execute("SELECT value FROM facts")]
    never = [
        *(seed for seed in seeds if seed not in ("check", TRY_SEED)),
        *kept,
        "sesame",
        str(folder),
    ]
    assert len(never) >= 7
    seen = ""
    for path in addresses(contest):
        answer = contest.ask(path, visitor)
        is_private = path.startswith(("/team", "/api/team", "/api/versions", "/api/matches"))
        assert answer.status in ((401,) if is_private and not visitor else (200, 404)), path
        if is_private and visitor != "ann":  # Naming a team in the address gives no access to it.
            assert (
                contest.ask(f"{path}{'&' if '?' in path else '?'}team=ann", visitor).status == 412
            )
        text = everything_in(answer)
        assert not [secret for secret in never + SECRETS * (visitor != "ann") if secret in text], (
            path
        )
        seen += text
    assert [secret in seen for secret in SECRETS] == [visitor == "ann"] * 5


def test_a_teams_page_leads_with_its_place_and_what_to_mend(contest):
    lead = contest.ask("/team", "ann").text.partition('id="write"')[0]
    assert re.search(r"Place \d of 3", lead) and "Fix its faults first" in lead


def test_the_replay_of_a_try_has_its_own_teams_notes_and_faults(contest):
    for path in ("/team/tries/1/1", "/team/tries/1/1/preview"):
        ann, bob = (contest.ask(path, team) for team in ("ann", "bob"))
        assert "ANN_NOTE" in ann.text and "ANN_ERROR" in ann.text
        assert "bob@draft" in bob.text and "ann@draft" not in bob.text
        assert contest.ask(path, "cy").status == 404


def test_every_change_needs_the_team_and_comes_from_this_site(contest):
    signed_in = contest.ask("/sign-in", body={"token": contest.tokens["ann"]})
    cookie, *flags = signed_in.headers["set-cookie"].split("; ")
    assert {"httponly", "samesite=lax"} <= set(flags) and contest.tokens["ann"] not in cookie
    before = contest.ask("/team", "ann").text
    for route in (route for route in ROUTES if "POST" in route.methods):
        path, form = route.path.replace("{number:int}", "1"), {"rival": "bob"}
        if not path.startswith("/sign-"):
            assert contest.ask(path, body=form).status == 401
        for foreign in (
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec_Fetch_Site": "same-site"},
        ):
            assert contest.ask(path, body=form, Cookie=cookie, **foreign).status == 403
    assert contest.ask(f"/team/versions/{contest.version}/play", "cy", b"").status == 404
    assert contest.ask("/team", Cookie=cookie).text.count("Version") == before.count("Version")
    assert contest.ask("/team", Cookie=cookie[:-2]).status == 401
    # A response that was on its way during a sign-out would otherwise sign the team in again.
    for path in ("/", "/team", "/api/pulse", "/board"):
        assert "set-cookie" not in contest.ask(path, Cookie=cookie).headers, path


def test_fetched_matches_replay_review_and_debug_at_home_without_the_seed(contest):
    arena = contest.arena
    arena("fetch", contest.url, "--token", contest.tokens["ann"], "--out", "mine")
    assert json.loads((arena.folder / "mine/run.json").read_text())["game"]["seed"] == ""
    assert "agrees with all" in arena("verify", "mine").stdout
    assert [bot["name"] for bot in arena.json("review", "mine")["bots"]] == [
        f"ann@{contest.version}"
    ]
    match = next(match for match in read_log(arena.folder / "mine") if match["faults"])
    assert "# ANN_NOTE" in arena("replay", "mine", match["match"]).stdout
    arena.write("mended.py", GOOD)
    debugged = arena("debug", "mine", match["match"], match["faults"][0]["decision"], "mended.py")
    assert "ANN_ERROR" in debugged.stdout and "Run now, it chooses" in debugged.stdout


def test_fetch_gets_the_challenge_or_the_version_whose_page_it_is_given(contest):
    arena, token = contest.arena, ("--token", contest.tokens["ann"])
    page = f"{contest.url}team/challenges/1"
    assert "in challenge 1 into" in arena("fetch", page, *token, "--out", "by-page").stdout
    arena("fetch", contest.url, *token, "--challenge", 1, "--out", "by-flag")
    arena("fetch", page, *token, "--version", contest.version, "--out", "ladder")
    by_page, by_flag, ladder = (
        read_log(arena.folder / n) for n in ("by-page", "by-flag", "ladder")
    )
    assert by_page == by_flag != ladder
    rejected = arena("fetch", f"{contest.url}team/versions/1", *token, status=1)
    assert "version 1 has not been accepted" in rejected.stderr


def test_fetch_tells_a_team_with_no_bot_to_submit_one(contest):
    token = contest.arena.json("contest", "invite", "idle")["tokens"]["idle"]
    said = contest.arena("fetch", contest.url, "--token", token, status=1).stderr
    assert "no bot in play. Submit one first." in said


def test_https_for_a_plain_site_is_named_as_the_cause(contest):
    url = contest.url.replace("http:", "https:")
    said = contest.arena("fetch", url, "--token", contest.tokens["ann"], status=1).stderr
    assert "it does not use TLS" in said


def test_a_team_still_reads_its_faults_in_matches_that_have_gone_void(contest):
    for rival in ("bob", "greedy"):
        contest.arena("contest", "disqualify", rival)
    try:
        path = f"/team/versions/{contest.version}"
        page = wait_for(lambda: "void-faults" in (text := contest.ask(path, "ann").text) and text)
        assert "ANN_ERROR" in page and "· 0 matches" in page and "Win rate" not in page
    finally:
        for rival in ("bob", "greedy"):
            contest.arena("contest", "disqualify", rival, "--undo")


def test_a_replaced_token_ends_its_sign_ins(contest):
    cookie = contest.ask("/sign-in", body={"token": contest.tokens["cy"]}).headers["set-cookie"]
    assert contest.ask("/team", Cookie=cookie).status == 200
    old, new = contest.tokens["cy"], contest.arena("contest", "token", "cy").stdout.split()[0]
    assert [contest.ask("/team", Cookie=cookie).status, contest.ask("/team", old).status] == [
        401
    ] * 2
    assert all("has been replaced" in contest.ask(p, Cookie=cookie).text for p in ("/", "/team"))
    assert contest.ask("/team", new).status == 200
    contest.tokens["cy"] = new


def test_limits_are_stated_in_quick_refusals(contest):
    def refusal(*arguments, **headers):
        answer = contest.ask(*arguments, **headers)
        return answer.status, re.search(r"(?i)(limit|closed|taken|cannot)[^.<]*", answer.text)[0]

    configure(
        contest.arena, upload_mib=1, uploads_per_hour=3, signups_per_hour=3, challenges_per_hour=1
    )
    too_large = refusal("/api/versions", "cy", b"", Content_Length=str(2**30))
    assert too_large == (413, "limit of 1 MiB")
    assert refusal("/api/versions", "cy", iter([b"x" * (2**20 + 1)])) == too_large
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bot.py", "#" * 5_000_000)
    assert "limit of 4 MiB" in contest.submit("cy", bomb.getvalue(), "a.zip")["message"]
    assert refusal("/api/versions", "cy", GOOD) == (429, "limit is 3 submissions per hour")
    assert contest.ask("/team/challenges", "bob", {"rival": "greedy"}).status == 303
    assert refusal("/team/challenges", "bob", {"rival": "greedy"})[0] == 429

    form = {"code": "sesame"}
    assert refusal("/sign-up", body=form | {"name": "A N N"})[1].startswith("taken")
    assert refusal("/sign-up", body=form | {"name": "bob@2"})[1].startswith("cannot")
    assert "&lt;b&gt;" in contest.ask("/sign-up", body=form | {"name": "<b>"}).text
    assert refusal("/sign-up", body=form | {"name": "d"}) == (429, "limit is 3 sign-ups per hour")
    assert refusal("/sign-in", body={"token": "x" * 5000}) == (413, "limit of 4 KiB")
    statuses = [contest.ask("/sign-in", body={"token": "x"}).status for _ in range(11)]
    assert (statuses[0], statuses[-1]) == (401, 429)
    assert "failed sign-ins" in contest.ask("/sign-up", body=form | {"name": "e"}).text
    assert contest.ask("/sign-in", body={"token": contest.tokens["bob"]}).status == 303
