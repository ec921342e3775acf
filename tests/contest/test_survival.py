import contextlib
import os
import re
import shutil
import ssl
import urllib.request
from pathlib import Path

import psutil
import pytest
import trustme
from contesting import GOOD, Contest, configure
from driver import ARENA, NO_FAULTS, read_log, wait_for

pytestmark = pytest.mark.usefixtures("sandbox")
CHATTY = (
    GOOD
    + """
    def choose(self, view):
        print("x" * 20_000)
        return super().choose(view)
"""
)


def test_what_was_acknowledged_outlives_kills_of_the_server_and_of_its_workers(arena):
    contest = Contest(arena, "ann", "bob").serve()
    assert "already being served" in arena("contest", "serve", status=1).stderr
    contest.send("ann")
    contest.server.process.kill()
    wait_for(lambda: not arena.survivors())
    server = psutil.Process(contest.serve().server.process.pid)
    killed = set()

    def kill_workers():
        for child in server.children():
            with contextlib.suppress(psutil.Error):
                if "subprocess_worker" in child.cmdline()[-1]:
                    child.kill()
                    killed.add(child.pid)
        return len(killed) >= 8

    contest.send("bob", CHATTY)
    wait_for(kill_workers)
    assert [contest.rated(team)["faults"] for team in ("ann", "bob")] == [NO_FAULTS] * 2
    wait_for((arena.folder / "contest/output/bob@1.log.1").exists, "the output to be rotated")
    assert contest.ask("/team/versions/1/output", "bob").text.startswith("xxx")


def test_a_restored_backup_plays_no_deal_whose_key_was_fetched(arena):
    contest = Contest(arena, "ann")
    shutil.copytree(arena.folder / "contest", arena.folder / "backup")

    def fetched(out):
        contest.serve().send("ann")
        contest.rated("ann")
        arena("fetch", contest.url, "--token", contest.tokens["ann"], "--out", out)
        contest.server.process.terminate()
        contest.server.finish()
        log = read_log(arena.folder / out)
        return {match["set"] for match in log}, {match["deal_key"] for match in log}

    sets, keys = fetched("before")
    shutil.rmtree(arena.folder / "contest")
    (arena.folder / "backup").rename(arena.folder / "contest")
    sets_after, keys_after = fetched("after")
    assert sets & sets_after and not keys & keys_after
    assert all("agrees with all" in arena("verify", run).stdout for run in ("contest", "after"))


@pytest.mark.skipif(os.geteuid() != 0, reason="it mounts a small disk, which needs root")
def test_a_full_disk_refuses_submissions_and_loses_none(arena):
    contest = Contest(arena, "ann", "bob")
    shutil.move(arena.folder / "contest", arena.folder / "empty")
    (arena.folder / "contest").mkdir()
    script = 'mount -t tmpfs -o size=40m small contest && cp -r empty/. contest && exec "$@"'
    contest.serve(
        start=lambda *words: arena.spawn("unshare", "-m", "sh", "-c", script, "sh", *ARENA, *words)
    )
    filler = Path(f"/proc/{contest.server.process.pid}/cwd/contest/filler")
    number = contest.send("ann")
    with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(b"0" * 4096)
    refused = contest.ask("/api/versions", "bob", GOOD + "#" * 3_000_000)
    assert refused.status == 507 and "disk is full" in refused.text
    assert contest.ask("/board").status == 200
    contest.server.expect("Trying again")
    filler.unlink()
    assert contest.verdict("ann", number)["state"] == "accepted"
    assert contest.submit("bob")["number"] == 1
    assert contest.rated("ann")["faults"] == NO_FAULTS


def test_beyond_loopback_it_needs_tls_and_with_tls_it_speaks_it(arena):
    contest = Contest(arena, "ann")
    assert "--behind-proxy" in arena.refuses("contest", "serve", "--listen", "0.0.0.0:0")
    assert "always run in the sandbox" in arena.refuses("contest", "serve", "--no-sandbox")
    (authority := trustme.CA()).cert_pem.write_to_path(arena.folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        arena.folder / "own.pem"
    )
    contest.serve("--tls-cert", "own.pem", "--tls-key", "own.pem")
    submit = ("submit", "random", contest.url, "--token", contest.tokens["ann"])
    assert "--tls-ca" in arena(*submit, status=1).stderr
    assert "accepted" in arena(*submit, "--tls-ca", "ca.pem").stdout
    own = ("--token", contest.tokens["ann"], "--tls-ca", "ca.pem")
    for right, wrong, advice in (
        ("127.0.0.1", "localhost", "Use a name that it was made for"),
        ("https:", "http:", "starts with https://"),
    ):
        assert advice in arena("fetch", contest.url.replace(right, wrong), *own, status=1).stderr
    trusting = ssl.create_default_context(cafile=arena.folder / "ca.pem")
    configure(arena, title='"Renamed"')
    home = urllib.request.urlopen(contest.url, context=trusting).read().decode()
    assert re.findall("<h1>(.*)</h1>", home) == ["Renamed"], contest.server.stderr
    assert "--stay --tls" in home


STALLS = (
    GOOD
    + """
    def setup(self):
        Mine.matches = getattr(Mine, "matches", 0) + 1

    def choose(self, view):
        __import__("time").sleep(0.9 * (Mine.matches > 12))
        print(__import__("os").nice(0))
        return super().choose(view)
"""
)


def test_a_bot_that_turns_slow_in_a_long_block_holds_nobody_up(arena):
    """Its block would take a quarter of an hour."""
    contest = Contest(arena, "sly", "ann", provisional_matches=1000, most_matches=1000).serve()
    contest.submit("sly", STALLS)
    wait_for(lambda: contest.rows()["sly"]["matches"])
    contest.submit("ann")
    assert contest.rated("ann")["faults"] == NO_FAULTS
    assert contest.rows()["sly"]["provisional"]
    assert "Expect its rating in about" in contest.ask("/team", "sly").text
    assert int(contest.ask("/team/versions/1/output", "sly").text.split()[0]) >= 10
