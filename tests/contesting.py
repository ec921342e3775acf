"""A contest on loopback, and its visitors."""

import contextlib
import html
import http.client
import json
import re
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from driver import GREEDY, wait_for

GOOD = f"{GREEDY}class Mine(Greedy):\n    pass\n"
QUICK = {"provisional_matches": 8, "most_matches": 16, "challenge_matches": 4}


def configure(arena, **settings):
    """Change the contest's settings. Each value is TOML text."""
    path = arena.folder / "contest/contest.toml"
    text = path.read_text()
    for key, value in settings.items():
        text, found = re.subn(rf"^(# )?{key} = .*$", f"{key} = {value}", text, flags=re.MULTILINE)
        assert found == 1, key
    path.write_text(text)


@contextlib.contextmanager
def configured(arena, **settings):
    """Change these settings temporarily, and then restore the file."""
    path = arena.folder / "contest/contest.toml"
    before = path.read_text()
    try:
        configure(arena, **settings)
        yield path
    finally:
        path.write_text(before)


class Answer(NamedTuple):
    status: int
    body: bytes
    headers: dict
    text = property(lambda self: self.body.decode(errors="replace"))
    json = property(lambda self: json.loads(self.body))


class Served:
    def __init__(self, arena, tokens):
        self.arena, self.tokens, self.port = arena, tokens, 0

    def serve(self, *flags, start=None):
        listen = ("--listen", f"127.0.0.1:{self.port}")
        self.server = (start or self.arena.start)("contest", "serve", *listen, *flags)
        self.url = self.server.expect(r"Serving .* (http\S+)")[1]
        self.port = urlsplit(self.url).port
        return self

    def ask(self, path, team=None, body=None, **headers):
        """Send a request. A `body` makes it a POST, and a dict is sent as a form."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if team:
            headers["Authorization"] = f"Bearer {self.tokens.get(team, team)}"
        if isinstance(body, dict):
            body, headers["Content-Type"] = urlencode(body), "application/x-www-form-urlencoded"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request("GET" if body is None else "POST", path, body, headers)
            got = connection.getresponse()
            return Answer(got.status, got.read(), {k.lower(): v for k, v in got.getheaders()})
        finally:
            connection.close()

    def send(self, team, code=GOOD, file="bot.py"):
        answer = self.ask(f"/api/versions?file={file}", team, code)
        assert answer.status == 201, answer
        return answer.json["number"]

    def verdict(self, team, number):
        def judged():
            version = self.ask(f"/api/versions/{number}", team).json
            return version["state"] != "waiting" and version

        return wait_for(judged, "a verdict")

    def submit(self, team, code=GOOD, file="bot.py"):
        return self.verdict(team, self.send(team, code, file))

    def rows(self):
        return {row["name"]: row for row in self.ask("/api/board").json["bots"]}

    def says(self, team, name):
        """Wait for the team's state, and return its wording, which must be the same everywhere."""

        def agreed():
            state = self.ask("/api/team", team).json["team_state"]
            on_board = self.rows().get(team, {}).get("team_state")
            return state["name"] == name and state == on_board and state

        state = wait_for(agreed, f"{team} to be {name}")
        shown = {row["name"]: row for row in self.arena.json("contest", "show")["bots"]}
        assert shown[team]["team_state"] == state
        for path in ("/team", f"/bot?name={team}"):
            assert state["text"] in html.unescape(self.ask(path, team).text), path
        label = f"place {state['place']} in the final" if state["place"] else name
        assert (f"{team} ({label})" in self.ask("/board").text) == (name != "playing")
        return state["text"]

    def rated(self, team, version=None):
        def row():
            found = self.rows().get(team)
            is_it = found and version in (None, found["version"])
            return is_it and found["matches"] and not found["provisional"] and found

        return wait_for(row, f"a rating for {team}")


class Contest(Served):
    """A new contest with short limits."""

    def __init__(self, arena, *teams, **settings):
        arena("contest", "init", "--single-round", "--move-time", "1s")
        configure(arena, **QUICK | {"house": '["greedy"]'} | settings)
        super().__init__(arena, arena.json("contest", "invite", *teams)["tokens"] if teams else {})
