"""Remote play on networks as they are: silent, late, or not there."""

import http.server
import re
import shlex
import signal
import socket
import ssl
import sys
import threading

import grpc
import pytest
import trustme
from driver import NO_FAULTS, needs, wait_for
from grpc_health.v1 import health_pb2, health_pb2_grpc
from proxy import Proxy

from arena.errors import ArenaError
from arena.transport.site_client import SiteClient

GAME = ("--single-round", "--no-duplicate")
AS_A_PROGRAM = f"cmd:{shlex.quote(sys.executable)} -m uno_sdk.launch my.py"


def invitation(host, name="far"):
    return host.expect(rf"{name},? .*\n *arena join mybot.py (\S+) --token (\w+)").groups()


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return f"127.0.0.1:{taken.getsockname()[1]}"


def ladder_with_a_guest(arena):
    return re.search(
        r"--token (\w+)", arena("ladder", "add", "greedy", "remote:far", *GAME).stdout
    )[1]


@pytest.mark.parametrize("bot", ["my.py", AS_A_PROGRAM], ids=["python", "program"])
def test_a_link_that_goes_silent_costs_one_fault(arena, bot):
    arena.greedy("my.py")
    flags = (*GAME, "--matches", 80, "--tables", 8, "--out", "run", "--json")
    host = arena.start("host", "greedy", "remote:far", *flags)
    address, token = invitation(host)
    with Proxy(int(address.split(":")[1]), one_way_delay=0.002) as proxy:
        arena.start("join", bot, proxy.address, "--token", token)
        arena.wait_for_matches("run")
        proxy.silence()
        result = host.finish().json
    assert (result["matches"], result["bots"][1]["faults"]) == (80, NO_FAULTS | {"timeout": 1})


def test_the_others_play_while_an_entrant_has_not_called_and_then_it_is_set_aside(arena):
    bots = ("remote:absent", "remote:far", "greedy", "random")
    flags = (*GAME, "--matches", 24, "--join-time", "20s", "--out", "cup", "--json")
    host = arena.start("tournament", *bots, *flags)
    address, token = invitation(host)
    arena.wait_for_matches("cup")
    assert "set aside" not in host.stderr
    arena("join", "random", address, "--token", token)
    *played, absent = host.finish().json["bots"]
    assert [bot["matches"] for bot in played] == [8, 8, 8]
    assert absent["retired_for"] == "it did not join within 20 s (--join-time)"


def test_a_host_does_not_wait_for_ever_and_answers_health_checks_meanwhile(arena):
    host = arena.start("host", "greedy", "remote:far", "--join-time", "4s")
    with grpc.insecure_channel(invitation(host)[0]) as channel:
        asked = health_pb2.HealthCheckRequest(service="uno_arena.v1.RefereeService")
        assert health_pb2_grpc.HealthStub(channel).Check(asked).status == 1
    assert "did not join within 4 s" in host.finish(1).stderr


@pytest.mark.parametrize("bot", ["my.py", AS_A_PROGRAM], ids=["python", "program"])
def test_join_waits_for_a_ladder_and_stays_on_for_its_next_run(arena, bot):
    arena.greedy("my.py")
    token, address = ladder_with_a_guest(arena), free_address()
    guest = arena.start("join", bot, address, "--token", token, "--stay")
    guest.expect("Waiting for .* connection refused")
    for total in (2, 4):
        assert arena.json("ladder", "run", "--listen", address, "--matches", 2)["matches"] == total
    wait_for(lambda: guest.stderr.count("Waiting for its next run") == 2)
    guest.process.send_signal(signal.SIGINT)
    guest.finish(130)
    gave_up = arena("join", bot, address, "--token", token, "--rejoin", "0.5s", status=1)
    assert "cannot join" in gave_up.stderr


@pytest.mark.parametrize(
    "stubborn",
    [
        "while True:\n    with contextlib.suppress(BaseException): time.sleep(99)",
        "hashlib.pbkdf2_hmac('sha1', b'', b'', 2 * 10**9)",
    ],
    ids=["swallows it", "deep in C"],
)
def test_join_ends_on_sigint_whatever_the_bot_is_doing(arena, stubborn):
    bot = arena.bot(
        "my.py", f"print('asked', flush=True)\n{stubborn}", "import contextlib, hashlib, time"
    )
    address, token = invitation(arena.start("host", "greedy", "remote:far"))
    guest = arena.start("join", bot, address, "--token", token)
    guest.expect("asked")
    guest.process.send_signal(signal.SIGINT)
    guest.finish(130)


def test_a_new_token_replaces_a_lost_one_even_while_the_ladder_runs(arena):
    old = ladder_with_a_guest(arena)
    address = arena.start("ladder", "run", "--listen", "127.0.0.1:0").expect(r"on (\S+)\.")[1]
    guest = arena.start("join", "random", address, "--token", old)
    guest.expect("Joined")
    new = re.search(r"--token (\w+)", arena("ladder", "token", "far").stdout)[1]
    assert "its token has been replaced" in guest.finish(1).stderr
    assert "wrong token" in arena("join", "random", address, "--token", old, status=1).stderr
    arena.start("join", "random", address, "--token", new).expect("Joined")
    assert "Only a remote bot has a token" in arena.refuses("ladder", "token", "greedy")


def test_tls_trusts_the_roots_that_the_system_does(arena):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(arena.folder / "roots.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(
        arena.folder / "id.pem"
    )
    tls = ("--listen", "localhost:0", "--tls-cert", "id.pem", "--tls-key", "id.pem")
    host = arena.start("host", "greedy", "remote:far", *GAME, "--matches", 1, *tls)
    address, token = invitation(host)
    system = {"SSL_CERT_FILE": str(arena.folder / "roots.pem")}
    arena("join", "random", address, "--token", token, "--tls", **system)
    host.finish()


def test_a_contests_client_asks_the_system_when_python_has_no_roots(tmp_path, monkeypatch):
    """As on macOS with python.org's Python. Only truststore can see the keychain there."""

    class Site(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(204)
            self.end_headers()

    authority, serving = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(serving)
    authority.cert_pem.write_to_path(tmp_path / "roots.pem")
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda *_: None)
    with http.server.HTTPServer(("127.0.0.1", 0), Site) as server:
        server.socket = serving.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}"
        with pytest.raises(ArenaError, match=r"certificate is refused.*trust its issuer"):
            SiteClient(url, None, "").ask("")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "roots.pem"))
        assert SiteClient(url, None, "").ask("") == b""
        server.shutdown()


@needs("openssl")
@pytest.mark.parametrize(
    ("key", "usable"),
    [
        ("rsa:2048", True),
        ("ec -pkeyopt group:P-384", True),
        ("ec -pkeyopt group:P-521", False),
        ("ed25519", False),
    ],
)
def test_a_key_is_accepted_only_if_grpc_can_use_it(arena, key, usable):
    making = (
        f"openssl req -x509 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem -newkey {key}"
    )
    arena.spawn(*making.split()).finish()
    tls = ("--listen", "localhost:0", "--tls-cert", "cert.pem", "--tls-key", "key.pem")
    host = arena.start("host", "greedy", "remote:far", *GAME, "--matches", 1, *tls)
    if usable:
        address, token = invitation(host)
        arena("join", "random", address, "--token", token, "--tls-ca", "cert.pem")
    assert ("gRPC cannot use the type of key" in host.finish(0 if usable else 2).stderr) != usable
