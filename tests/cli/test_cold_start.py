"""Every command in a new Python. The warm process of other tests would hide a broken import."""

import socket

import typer

from arena.cli.main import make_app

BRIEF = "--single-round --no-duplicate --matches 2"
COMMANDS = [
    ("new mybot", 0, "Wrote mybot.py"),
    ("rules party", 0, "stacking = true"),
    (f"host mybot.py random {BRIEF} --out run", 0, "Win rate"),
    ("resume run", 0, "Win rate"),
    ("stats run", 0, "Worst losses"),
    ("replay run", 0, "Round 1"),
    ("review run 1", 0, "mybot"),
    ("debug run 1 1", 0, "In the log"),
    ("export run --format csv", 0, "matches.csv"),
    ("verify run", 0, "agrees"),
    ("ladder add random", 0, "random"),
    ("ladder show", 0, "0 matches"),
    ("ladder retire random", 0, "is retired"),
    ("ladder disqualify random", 0, "is disqualified"),
    ("ladder restore random", 0, "back in play"),
    ("contest init", 0, "Made the contest"),
    ("contest invite ada", 0, "ada"),
    ("contest token ada", 0, "ada"),
    ("contest disqualify ada", 0, "is disqualified"),
    ("contest show", 0, "0 matches"),
    # These would play for long, or serve. Each has made its imports by the time that it refuses.
    ("check gredy", 2, "Did you mean"),
    ("compare gredy random", 2, "Did you mean"),
    ("tune gredy --range a=1:2", 2, "Did you mean"),
    ("tournament gredy random", 2, "Did you mean"),
    ("play gredy --listen 127.0.0.1:0", 2, "Did you mean"),
    ("join gredy {address} --token t", 2, "Did you mean"),
    ("report missing --out report", 2, "missing"),
    ("web missing", 2, "missing"),
    ("ladder run --dir missing", 2, "missing"),
    ("ladder token missing", 2, "missing"),
    ("contest serve --dir missing --listen 127.0.0.1:0", 2, "missing"),
    ("contest final --dir missing", 2, "missing"),
    ("submit mybot.py https://{address} --token t --tls-ca missing.pem", 2, "missing.pem"),
    ("fetch https://{address} --token t --tls-ca missing.pem", 2, "missing.pem"),
]


def test_the_list_has_every_command():
    names = [
        f"{name} {sub}".strip()
        for name, command in typer.main.get_command(make_app()).commands.items()
        for sub in getattr(command, "commands", [""])
    ]
    assert [n for n in names if not any(f"{c} ".startswith(f"{n} ") for c, *_ in COMMANDS)] == []


def test_each_command_starts_in_a_new_python(arena):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        for command, status, said in COMMANDS:
            ended = arena.start_afresh(*command.format(address=address).split()).finish(status)
            assert said in ended.stdout + ended.stderr, command


def test_help_imports_nothing_that_plays(arena):
    printed = arena.start_afresh("host", "--help", PYTHONPROFILEIMPORTTIME="1").finish().stderr
    imported = {line.rpartition("|")[2].strip() for line in printed.splitlines()}
    assert "arena.runner.options" in imported
    assert not imported & {"arena.runner.watcher", "asyncio", "msgspec", "numpy", "uno_engine"}
