import queue
import shlex
import shutil
import socket
import sys

import grpc
import pytest
import trustme
from driver import NO_FAULTS, ROOT, read_log
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from proxy import Proxy

from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire.messages import PLAY_METHOD

JAVASCRIPT = ROOT / "sample_bots" / "javascript"
needs_node = pytest.mark.skipif(
    not (shutil.which("node") and (JAVASCRIPT / "node_modules").exists()),
    reason="the JavaScript bot needs node, and `npm ci` in sample_bots/javascript",
)


def invite(arena, *flags, matches=6):
    """Start a host, and return it with the words of the join command that it prints."""
    game = ("greedy", "remote:alice", "--single-round", "--matches", matches, "--out", "run")
    host = arena.start("host", *game, "--json", *flags)
    command = host.expect(r"Waiting for alice.*\n *arena (join .*)\n")[1]
    return host, shlex.split(command)


def call(channel, *requests):
    waiting = queue.Queue()
    for request in requests:
        waiting.put(request)
    play = channel.stream_stream(PLAY_METHOD, pb.PlayRequest.SerializeToString)
    return play(iter(waiting.get, None))


def test_the_printed_command_joins_and_strangers_cannot_get_in_or_in_the_way(arena):
    host, words = invite(arena, "--listen", "127.0.0.1:0")
    _, _, address, _, token = words
    arena.bot("mybot.py")
    assert "wrong token" in arena(*words[:-1], "0" * 32, status=1).stderr
    assert "does not use TLS" in arena(*words, "--tls", status=1).stderr

    with grpc.insecure_channel(address) as channel:
        with pytest.raises(grpc.RpcError, match="protocol version 2, the referee 1"):
            next(call(channel, pb.PlayRequest(hello=pb.Hello(token=token, protocol_version=2))))
        with pytest.raises(grpc.RpcError, match="must be Hello"):
            next(call(channel, pb.PlayRequest(ready=pb.Ready())))
        status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status
        assert status == health_pb2.HealthCheckResponse.SERVING
        described = ProtoReflectionDescriptorDatabase(channel)
        assert described.FindFileContainingSymbol("uno_arena.v1.RefereeService").message_type

    host_name, port = address.split(":")
    silent = [socket.create_connection((host_name, int(port))) for _ in range(100)]
    own = [("grpc.use_local_subchannel_pool", 1)]
    channels = [grpc.insecure_channel(address, own) for _ in range(8)]
    idle = [call(channel) for channel in channels for _ in range(12)]
    assert "The host has finished" in arena(*words).stderr
    assert [bot["faults"] for bot in host.finish().json["bots"]] == [NO_FAULTS] * 2
    assert any("too many calls without a Hello" in stranger.details() for stranger in idle)
    for each in silent + channels:
        each.close()

    log = read_log(arena.folder / "run")
    assert len({match["deal"] for match in log}) == 6
    stored = [file.read_bytes() for file in (arena.folder / "run").rglob("*") if file.is_file()]
    assert not any(token.encode() in content for content in [*stored, str(log).encode()])


@pytest.mark.parametrize("bot", ["random", pytest.param(JAVASCRIPT, marks=needs_node)])
def test_after_a_dropped_connection_it_rejoins_and_pays_one_fault(arena, bot):
    host, (_, _, address, *token) = invite(arena, "--tables", 8, matches=60)
    with Proxy(int(address.split(":")[1]), one_way_delay=0.002) as proxy:
        joined = arena.start("join", bot, proxy.address, *token)
        arena.wait_for_matches("run")
        proxy.cut()
        assert "Rejoining" in joined.finish().stderr
        result = host.finish().json
    assert result["matches"] == 60
    assert [bot["faults"] for bot in result["bots"]] == [NO_FAULTS, NO_FAULTS | {"crash": 1}]
    arena("verify", "run")


def test_tls_works_from_files_and_each_mismatch_is_named(arena):
    authority = trustme.CA()
    certificate = authority.issue_cert("localhost")
    authority.cert_pem.write_to_path(arena.folder / "ca.pem")
    certificate.cert_chain_pems[0].write_to_path(arena.folder / "cert.pem")
    certificate.private_key_pem.write_to_path(arena.folder / "key.pem")
    bad = ("host", "greedy", "remote:a", "--tls-cert", "ca.pem", "--tls-key", "key.pem")
    assert "not a certificate and its unencrypted key" in arena.refuses(*bad)

    tls = ("--listen", "localhost:0", "--tls-cert", "cert.pem", "--tls-key", "key.pem")
    host, (_, _, address, _, token, flag) = invite(arena, *tls)
    join = ("join", "random", "--token", token)
    by_number = address.replace("localhost", "127.0.0.1")
    assert "it uses TLS" in arena(*join, address, status=1).stderr
    assert "--tls-ca" in arena(*join, address, flag, status=1).stderr
    assert "127.0.0.1'" in arena(*join, by_number, "--tls-ca", "ca.pem", status=1).stderr
    arena.write("own/bot.toml", f"python = {sys.executable!r}")
    arena.bot("own/bot.py")
    arena("join", "own", address, "--token", token, "--tls-ca", "ca.pem")
    assert host.finish().json["matches"] == 6


def test_a_retired_remote_bot_is_told_why(arena):
    host, words = invite(arena, matches=100)
    arena.bot("mybot.py", "return None")
    assert "alice is retired: 5 faults in a row" in arena(*words, status=1).stderr
    host.finish(1)


@needs_node
def test_the_javascript_bot_plays_the_party_rules(arena):
    flags = ("--rules", "party", "--rule", "target=100", "--matches", 12, "--seed", 1)
    first, *_ = arena.json("host", JAVASCRIPT, "random", "random", *flags, "--no-duplicate")["bots"]
    assert (first["name"], first["faults"]) == ("javascript", NO_FAULTS)
