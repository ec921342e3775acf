"""Faults that only macOS or Windows has, which are simulated here so that any system tests them."""

import asyncio
import socket
import struct
import threading

import psutil
import pytest
from browsing import fetch
from driver import WINDOWS, wait_for
from starlette.responses import PlainTextResponse

import arena as package
from arena import system
from arena.web.serving import HttpListener


@pytest.mark.skipif(WINDOWS, reason="a job object needs no search for strays")
def test_a_process_that_psutil_fails_to_read_on_macos_is_passed_over(monkeypatch):
    asked = []

    def environ(process):
        asked.append(process)
        raise SystemError("proc_environ returned a result with an exception set")

    monkeypatch.setattr(psutil.Process, "environ", environ)
    system.kill_strays("A_VARIABLE_THAT_NO_PROCESS_HAS")
    assert len(asked) > 1


def test_standings_that_are_open_in_excel_cost_only_a_warning(arena, monkeypatch, caplog):
    arena("tournament", "greedy", "random", "--single-round", "--matches", 2, "--out", "cup")
    cup, move = arena.folder / "cup", system.move
    before = (cup / "standings.csv").read_bytes()

    def move_unless_open(source, target):
        if target.name == "standings.csv":
            raise PermissionError(13, "Access is denied")
        return move(source, target)

    monkeypatch.setattr(system, "move", move_unless_open)
    ladder = package.Ladder(cup)
    assert ladder.run(matches=2).matches == 4
    ladder.retire("random")
    assert caplog.text.count("That file is now out of date") == 2
    assert (cup / "standings.csv").read_bytes() == before and not [*cup.glob(".standings*")]


def test_a_page_is_served_quietly_after_browsers_reset_their_connections(caplog):
    async def app(*request):
        await PlainTextResponse(str(isinstance(asyncio.get_running_loop(), selector)))(*request)

    listener, selector = HttpListener("127.0.0.1:0"), asyncio.SelectorEventLoop
    server = listener.server(app)
    thread = threading.Thread(target=server.run, args=([listener.socket],), daemon=True)
    thread.start()
    try:
        wait_for(lambda: server.started)
        for sent in (b"", b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n") * 5:
            with socket.create_connection(("127.0.0.1", listener.where.port)) as browser:
                reset_on_close = struct.pack("hh" if WINDOWS else "ii", 1, 0)
                browser.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, reset_on_close)
                browser.sendall(sent)
        assert fetch(listener.url) == (200, "True")
    finally:
        server.should_exit = True
        thread.join()
    assert not caplog.records
