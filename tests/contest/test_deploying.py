"""A contest deployed as docs/deploying.md says, with that page's own configurations."""

import asyncio
import contextlib
import http.server
import random
import re
import shutil
import socket
import ssl
import threading
import urllib.error
import urllib.request
from urllib.parse import urlencode

import pytest
import trustme
from contesting import GOOD, Contest
from driver import NO_FAULTS, ROOT, needs, read_log, wait_for, zipped

from arena.bots.cache import cache_folder
from arena.contest.web.proxy import ForwardedHeaders, read_proxies
from arena.errors import ArenaError
from arena.transport.site_client import SiteClient

NOTER = (
    GOOD
    + """
    def choose(self, view):
        view.note("x" * 500)
        return super().choose(view)
"""
)
FIRST_ACTION = """
while read -r word rest; do
  actions=${rest#*legal_actions=}
  [ "$word" = decision ] && echo "${actions%%[, ]*}"
done
"""


def free_ports(number):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(number)]
        return [each.getsockname()[1] for each in held]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def issue(folder):
    """Write a new authority, and its certificate for loopback."""
    folder.mkdir(exist_ok=True)
    (authority := trustme.CA()).cert_pem.write_to_path(folder / "ca.pem")
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
    issued.private_key_pem.write_to_path(folder / "privkey.pem")


def documented(language, contest, changes):
    """The page's configuration, with its block for a sub-path added, on this test's ports."""
    page = (ROOT / "docs/deploying.md").read_text()
    whole, sub_path = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
    text = f"{whole.rstrip()[:-1]}{sub_path}}}\n"
    ports = {":8000": f":{contest.port}", ":8001": f":{contest.join_port}"}
    for old, new in (ports | changes).items():
        assert old in text
        text = text.replace(old, new)
    return text


def nginx_command(contest, plain, secure, changes):
    folder = contest.arena.folder
    ours = {
        "listen 80": f"listen 127.0.0.1:{plain}",
        "listen 443": f"listen 127.0.0.1:{secure}",
        "/etc/letsencrypt/live/uno.example.org": str(folder),
        "https://uno.example.org": f"https://127.0.0.1:{secure}",
    }
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    file = contest.arena.write(
        "nginx.conf",
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        f"http {{ access_log off; {temporary}\n{documented('nginx', contest, ours | changes)}}}",
    )
    return "nginx", "-e", "stderr", "-c", file


def caddy_command(contest, plain, secure, changes):
    site = f"https://127.0.0.1:{secure} {{\nbind 127.0.0.1\ntls fullchain.pem privkey.pem"
    text = documented("caddyfile", contest, {"uno.example.org {": site} | changes)
    file = contest.arena.write("Caddyfile", f"{{\nadmin off\nauto_https off\n}}\n{text}")
    home = contest.arena.folder
    places = (f"{name}={home}" for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"))
    return "env", *places, "caddy", "run", "--config", file


@contextlib.contextmanager
def proxied(contest, command, changes={}):  # noqa: B006
    """Yield the proxy's port for http, and its port for https."""
    plain, secure = free_ports(2)
    proxy = contest.arena.spawn(*command(contest, plain, secure, changes))
    try:
        wait_for(lambda: proxy.process.poll() is not None or is_listening(secure), "the proxy")
        assert proxy.process.poll() is None, proxy.stderr
        yield plain, secure
    finally:
        proxy.process.kill()


def visit(contest, url, form=None, **headers):
    trusting = ssl.create_default_context(cafile=contest.arena.folder / "ca.pem")
    request = urllib.request.Request(url, form and urlencode(form).encode(), headers)
    try:
        return urllib.request.urlopen(request, context=trusting)
    except urllib.error.HTTPError as error:
        return error


@pytest.fixture(scope="module")
def contest(shared_arena, sandbox):
    limits = {"provisional_matches": 300, "most_matches": 300, "failed_signins_per_minute": 2}
    contest = Contest(shared_arena, "ann", "nginx", "caddy", **limits)
    (contest.join_port,) = free_ports(1)
    issue(shared_arena.folder)
    shared_arena.write("big/bot.py", GOOD)
    (shared_arena.folder / "big/weights").write_bytes(random.Random(1).randbytes(2_000_000))
    return contest.serve("--behind-proxy", "--join-listen", f"127.0.0.1:{contest.join_port}")


PROXIES = [
    pytest.param("nginx", nginx_command, marks=needs("nginx"), id="nginx"),
    pytest.param("caddy", caddy_command, marks=needs("caddy"), id="caddy"),
]


@pytest.mark.parametrize(("team", "command"), PROXIES)
def test_a_proxy_passes_a_large_upload_and_a_long_stream_and_serves_a_sub_path(
    contest, team, command
):
    arena = contest.arena
    own = ("--token", contest.tokens[team], "--tls-ca", "ca.pem")
    with proxied(contest, command) as (_, port):
        for url in (f"https://127.0.0.1:{port}/", f"https://127.0.0.1:{port}/uno/"):
            page = visit(contest, f"{url}docs/install").read().decode()
            assert f"arena submit mybot.py {url} --token" in page and f"--like {url}\n" in page
            wheels = re.search(r"pip install --find-links (\S+)", page)[1]
            wheel = re.search(r'href="([^"]+\.whl)"', visit(contest, wheels).read().decode())[1]
            assert wheels.startswith(url) and visit(contest, wheels + wheel).read(2) == b"PK"
            assert visit(contest, f"{url}docs").url == f"{url}docs/"
            assert visit(contest, f"{url}matches/?bot=ann").url == f"{url}matches?bot=ann"
            assert f"Watch it at {url}board" in arena("submit", "big", url, *own).stdout
        assert visit(contest, url.rstrip("/")).url == url

        arena.write("noter.py", NOTER)
        joined = arena.start("join", "noter.py", f"127.0.0.1:{port}", *own)

        assert contest.rated(team, f"{team}@remote")["faults"] == NO_FAULTS
        joined.process.kill()
    played = [m for m in read_log(arena.folder / "contest") if f"{team}@remote" in m["bots"]]
    assert 500 * sum(len(match["notes"]) for match in played) > 1.2 * 2**20
    arena("contest", "disqualify", team)


@needs("nginx")
def test_submit_follows_nginx_to_https_and_names_its_default_limit(contest):
    contest.arena.write("small.py", GOOD)
    own = ("--token", contest.tokens["ann"], "--tls-ca", "ca.pem")
    with proxied(contest, nginx_command, {"client_max_body_size 65m;": ""}) as (plain, secure):
        url = f"http://127.0.0.1:{plain}/uno"
        said = contest.arena("submit", "small.py", url, *own).stdout
        assert f"Watch it at https://127.0.0.1:{secure}/uno/board" in said
        said = contest.arena("submit", "big", url, *own, status=1).stderr
        assert re.search("a proxy .* 1.9 MiB .*413.*client_max_body_size", said, re.DOTALL)


def test_a_client_on_a_private_network_cannot_dodge_a_limit_with_its_own_header(contest):
    def status(hops):
        return contest.ask("/sign-in", body={"token": "x"}, X_Forwarded_For=hops).status

    assert [status(f"203.0.113.{n}, 10.1.1.1") for n in range(3)] == [401, 401, 429]
    assert status("10.1.1.2") == 401


def test_a_sign_in_stays_within_the_sub_path_and_an_odd_prefix_is_ignored(contest):
    form = {"token": contest.tokens["ann"]}
    cookie = contest.ask("/sign-in", body=form, X_Forwarded_Prefix="/uno/").headers["set-cookie"]
    assert "; path=/uno/;" in cookie
    assert contest.ask("/team", Cookie=cookie, X_Forwarded_Prefix="/uno").status == 200
    for odd in ("/a;domain=b", "//elsewhere", "/$(x)", "/..", "uno"):
        assert f"submit mybot.py {contest.url} --token" in (
            contest.ask("/docs/install", X_Forwarded_Prefix=odd).text
        )


@pytest.mark.parametrize(
    ("peer", "hops", "named", "client"),
    [
        ("127.0.0.1", "1.1.1.1, 127.0.0.1", [], "127.0.0.1"),
        ("10.0.0.1", "1.1.1.1, 10.0.0.7", [], "10.0.0.7"),  # A proxy on the server's own address.
        ("10.0.0.7", "1.1.1.1", [], "10.0.0.7"),
        ("10.0.0.5", "1.1.1.1, 10.0.0.7:4711", ["10.0.0.5"], "10.0.0.7"),
        ("::1", "1.1.1.1, [2001:db8::1]:80, 172.17.0.2", ["172.17.0.0/16"], "2001:db8::1"),
        ("::ffff:127.0.0.1", "2001:db8::1:80", [], "2001:db8::1:80"),
        ("127.0.0.1", "1.1.1.1, unknown", [], "127.0.0.1"),
    ],
)
def test_only_what_a_proxy_added_is_believed(peer, hops, named, client):
    async def app(*_):
        pass

    headers, warnings = [(b"x-forwarded-for", hops.encode())], []
    scope = {"client": (peer, 1), "server": ("10.0.0.1", 80), "headers": headers}
    asyncio.run(ForwardedHeaders(app, read_proxies(named), warnings.append)(scope, None, None))
    assert scope["client"][0] == client
    assert [f"--proxy {peer}" in text for text in warnings] == [True] * (peer == "10.0.0.7")


@pytest.mark.parametrize("target", ["https://localhost:{}/api/team", "/b/api/team", "/sign-in"])
def test_no_other_redirect_is_followed(target):
    asked = []

    class Moved(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(302)
            self.send_header("Location", target.format(self.server.server_port))
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Moved) as server:
        threading.Thread(target=server.handle_request).start()
        with pytest.raises(ArenaError, match="Only a move to https on the same host"):
            SiteClient(f"http://127.0.0.1:{server.server_port}", None, "").ask("api/team", "token")
    assert asked == ["/api/team"]


def test_both_ports_take_up_a_certificate_that_is_renewed_as_certbot_does(arena, sandbox):
    def link(name, to):
        (arena.folder / name).unlink(missing_ok=True)
        (arena.folder / name).symlink_to(f"{to}/{name}")

    def trusted_by(authority):
        context = ssl.create_default_context(cafile=arena.folder / authority / "ca.pem")
        context.set_alpn_protocols(["h2"])
        for port in (contest.port, join_port):
            with socket.create_connection(("127.0.0.1", port)) as raw:
                context.wrap_socket(raw, server_hostname="127.0.0.1").close()

    for name in ("old", "new"):
        issue(arena.folder / name)
    link("fullchain.pem", "old")
    link("privkey.pem", "old")
    (join_port,) = free_ports(1)
    tls = ("--tls-cert", "fullchain.pem", "--tls-key", "privkey.pem")
    contest = Contest(arena).serve(*tls, "--join-listen", f"127.0.0.1:{join_port}")
    wait_for(lambda: is_listening(join_port))
    trusted_by("old")
    link("fullchain.pem", "new")
    trusted_by("old")
    contest.server.expect("The last good certificate stays")
    link("privkey.pem", "new")
    trusted_by("new")
    contest.server.process.terminate()
    contest.server.finish()


def test_a_user_with_no_home_builds_and_serve_checks_its_machine_as_it_starts(arena, sandbox):
    contest, nowhere = Contest(arena, "ann"), "/dev/null/nowhere"
    arena.environment |= {"HOME": nowhere, "XDG_CACHE_HOME": nowhere}
    assert "Set XDG_CACHE_HOME" in arena.refuses("contest", "serve", "--listen", "127.0.0.1:0")
    assert "--proxy takes an address" in arena.refuses("contest", "serve", "--proxy", "nginx")
    (programs := arena.folder / "programs").mkdir()
    (programs / "bwrap").symlink_to(shutil.which("bwrap"))
    arena.environment["XDG_CACHE_HOME"] = ""
    said = arena("contest", "serve", "--listen", "127.0.0.1:0", status=2, PATH=str(programs)).stderr
    assert "g++ is not on the server's PATH, so C++ bots" in said and "env: not found" in said
    contest.serve()
    toml = 'protocol = "stdio"\nbuild = "cp bot.sh copy.txt"\ncommand = "sh copy.txt"\n'
    built = zipped({"bot.sh": FIRST_ACTION, "bot.toml": toml})
    assert contest.submit("ann", built, "built.zip")["state"] == "accepted"
    assert list(arena.folder.glob("contest/cache/uno-arena/builds/*/copy.txt"))


def test_other_commands_of_such_a_user_are_told_how_to_choose_a_cache(monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setenv("HOME", "/dev/null/nowhere")
    with pytest.raises(ArenaError, match="Set XDG_CACHE_HOME"):
        cache_folder("builds")
