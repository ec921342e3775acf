import json
import re
import shutil
import signal
import socket
import sys

import psutil
import pytest
from driver import BOTS, NO_FAULTS, faults_in, needs, wait_for

GAME = ("--single-round", "--move-time", "20s", "--tables", 1, "--out", "run")


def what_works(arena, *flags):
    """For each of the prober's two processes, the attempts that succeeded."""
    shutil.copy(BOTS / "prober.py", arena.folder)
    (arena.folder / "home").mkdir()
    environment = {"TEACHERS_SECRET": "1", "HOME": str(arena.folder / "home"), "PLACES": ""}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        params = [f"prober.folder={arena.folder}", f"prober.port={listener.getsockname()[1]}"]
        bots = ("prober.py", arena.bot("rival.py"), "--param", params[0], "--param", params[1])
        result = arena("host", *bots, *GAME, "--matches", 2, "--json", *flags, **environment).json
    assert [bot["faults"] for bot in result["bots"]] == [NO_FAULTS] * 2
    printed = (arena.folder / "run/output/prober.log").read_text().splitlines()
    return [{name for name, worked in json.loads(line).items() if worked} for line in printed]


def test_without_the_sandbox_every_attempt_works(arena):
    first, second = what_works(arena)
    assert (len(second), second - first) == (12, {"note", "lock"})


def test_in_the_sandbox_only_small_files_that_vanish_do(arena, sandbox):
    assert what_works(arena, "--sandbox") == [{"scratch", "own folder"}] * 2
    assert not list(arena.folder.rglob("scribble"))


@pytest.mark.parametrize("hog", ["heap", "shared"])
def test_going_over_the_memory_limit_is_a_crash(arena, sandbox, hog):
    bots = (BOTS / "prober.py", "greedy", "--param", f"prober.hog={hog}")
    ended = arena("host", *bots, *GAME, "--matches", 1, "--sandbox", "--memory-limit", "200M")
    assert ended.stderr.count("Run it again with: arena debug") == 1
    reasons = [fault["reason"] for fault in faults_in(arena.folder / "run")]
    assert len(reasons) == 3
    assert all("over 200 MiB" in reason for reason in reasons)


def test_memory_that_is_shared_after_a_fork_counts_once(arena, sandbox):
    top = """
        import os, time
        WEIGHTS = b"w" * (120 << 20)
        for _ in range(3):
            if os.fork() == 0:
                time.sleep(600)
        time.sleep(0.5)
        """
    flags = (*GAME, "--matches", 1, "--sandbox", "--memory-limit", "300M")
    result = arena.json("host", arena.greedy("my.py", top), "greedy", *flags)
    assert (result["matches"], result["bots"][0]["faults"]) == (1, NO_FAULTS)


def test_all_that_a_bot_prints_on_its_way_out_is_kept(arena, sandbox):
    top = """
        import atexit, ctypes, sys, threading
        sys.stdout = open(1, "w", closefd=False)
        sys.stderr = None
        libc = ctypes.CDLL(None)
        libc.fdopen.restype = ctypes.c_void_p
        libc.fputs(b"from C\\n", ctypes.c_void_p(libc.fdopen(1, b"w")))
        atexit.register(print, "from a hook")
        def linger():
            threading.main_thread().join()
            print("from a thread")
        threading.Thread(target=linger).start()
        """
    arena("host", arena.greedy("my.py", top), "greedy", *GAME, "--matches", 1, "--sandbox")
    printed = (arena.folder / "run/output/my.log").read_text().splitlines()
    assert set(printed) == {"from a thread", "from a hook", "from C"}


def test_an_honest_bot_finds_its_user_and_localhost_whatever_tmpdir_is(arena, sandbox):
    top = """
        import getpass, grp, os, pwd, socket
        print(getpass.getuser(), pwd.getpwuid(os.getuid()).pw_dir, grp.getgrgid(os.getgid())[0])
        print(*map(socket.gethostbyname, ["localhost", socket.gethostname()]))
        print(os.environ["OMP_NUM_THREADS"])
        """
    awkward = arena.folder / ("100%41 é " + "x" * 100)
    awkward.mkdir()
    bots = (arena.greedy("my.py", top), "greedy")
    arena(
        "host", *bots, *GAME, "--matches", 1, "--sandbox", TMPDIR=str(awkward), OMP_NUM_THREADS="2"
    )
    printed = (arena.folder / "run/output/my.log").read_text()
    assert printed == "bot /tmp bot\n127.0.0.1 127.0.0.1\n2\n"
    assert list(awkward.iterdir()) == []


def test_a_program_is_given_a_port_since_not_every_library_can_dial_a_socket(arena, sandbox):
    arena.write("tcp/bot.toml", f"command = {[sys.executable, 'run.py']}")
    arena.write(
        "tcp/run.py",
        """
        import os
        from sample_bots.greedy import Greedy
        from uno_sdk.client import connect
        host, port = os.environ["ARENA_ADDRESS"].split(":")
        connect(Greedy, f"ipv4:{host}:{int(port)}", os.environ["ARENA_TOKEN"])
        """,
    )
    result = arena.json("host", "tcp", "greedy", *GAME, "--matches", 2, "--sandbox")
    assert (result["matches"], result["bots"][0]["faults"]) == (2, NO_FAULTS)


@needs("javac")
def test_a_jvm_sizes_itself_by_the_limit_and_its_crash_keeps_its_cause(arena, sandbox):
    arena.write(
        "java/Main.java",
        """
        public class Main {
            static void down(int n) {
                if (n == 0) throw new IllegalStateException("no deck");
                down(n - 1);
            }
            public static void main(String[] none) {
                System.out.println("heap " + (Runtime.getRuntime().maxMemory() >> 20));
                down(500);
            }
        }
        """,
    )
    arena.spawn("javac", "java/Main.java").finish()
    arena.write("java/bot.toml", 'command = "java Main"')
    flags = ("--sandbox", "--memory-limit", "400M", "--out", "run")
    printed = arena("check", "java", *flags, status=1).stdout
    assert "java.lang.IllegalStateException: no deck" in printed.splitlines()[0]
    heap = re.search(r"heap (\d+)", (arena.folder / "run/output/java.log").read_text())
    assert 200 < int(heap[1]) < 400


def test_a_folder_that_was_played_confined_stays_so_under_every_command(arena, sandbox):
    top = (
        "import os, resource; print(os.getcwd(), resource.getrlimit(resource.RLIMIT_DATA)[0] >> 20)"
    )
    confined = f"/bot {300 + 512}"
    for name in ("one", "two"):
        arena.greedy(f"entries/{name}.py", f"{top} # {name}")

    def last_start(*command):
        arena(*command, "--matches", 1)
        return (arena.folder / "cup/output/one.log").read_text().splitlines()[-1]

    flags = ("--single-round", "--sandbox", "--memory-limit", "300M", "--out", "cup")
    assert last_start("tournament", "--entries", "entries", *flags) == confined
    run = ("ladder", "run", "--dir", "cup")
    assert last_start(*run) == confined
    assert last_start(*run, "--no-sandbox").startswith(str(arena.folder))
    assert last_start(*run) == confined
    debug = ("debug", "cup", 1, 1, "entries/one.py")
    assert confined in arena(*debug).stdout
    assert str(arena.folder / "entries") in arena(*debug, "--no-sandbox").stdout
    escaping = arena.greedy("late.py", f"open({str(arena.folder / 'escaped')!r}, 'w')")
    assert "FileNotFoundError" in arena.refuses("ladder", "add", escaping, "--dir", "cup")
    assert not (arena.folder / "escaped").exists()
    assert "give --no-sandbox" in arena(*run, status=2, PATH=str(arena.folder)).stderr


def test_a_stranger_is_not_added_to_a_ladder_that_is_playing_unconfined(arena, sandbox):
    arena("ladder", "add", "random", "greedy", "--single-round")
    arena.start("ladder", "run", "--tables", 2)
    arena.wait_for_matches("ladder")
    assert "Stop that run first" in arena.refuses("ladder", "add", "expert", "--sandbox")


def test_a_ladder_whose_only_record_of_the_sandbox_is_its_last_sitting_keeps_it(arena, sandbox):
    """As release 0.1 left it."""
    arena("ladder", "add", arena.greedy("my.py", "import os; print(os.getcwd())"), "greedy")
    arena("ladder", "run", "--matches", 1, "--sandbox")
    (arena.folder / "ladder/sandbox.json").unlink()
    arena("ladder", "run", "--matches", 1, "--no-sandbox")
    arena("ladder", "run", "--matches", 1)
    assert (arena.folder / "ladder/output/my.log").read_text().splitlines()[-1] == "/bot"


@pytest.mark.parametrize("with_its_children", [False, True])
def test_a_killed_arena_leaves_no_sandbox_and_no_copy_behind(arena, sandbox, with_its_children):
    temporary = arena.folder / "tmp"
    temporary.mkdir()
    host = ("host", "random", "greedy", *GAME, "--sandbox")
    running = arena.start(*host, "--matches", 10**6, TMPDIR=str(temporary))
    arena.wait_for_matches("run")
    family = psutil.Process(running.process.pid).children(recursive=True)
    assert len(family) >= 12 and list(temporary.rglob("greedy.py"))
    if with_its_children:
        running.process.send_signal(signal.SIGSTOP)
        family[0].kill()
    running.process.kill()
    wait_for(lambda: all(not p.is_running() or p.status() == "zombie" for p in family))
    if with_its_children:
        arena(*host, "--matches", 1, "--out", "next", TMPDIR=str(temporary))
    assert list(temporary.iterdir()) == []


def test_without_bubblewrap_it_refuses_and_says_how_to_get_it(arena):
    ended = arena("host", "random", "greedy", "--sandbox", status=2, PATH=str(arena.folder))
    assert "apt install bubblewrap" in ended.stderr
    broken = arena.write("bwrap", "#!/bin/sh\necho no namespaces >&2; exit 1\n")
    broken.chmod(0o755)
    ended = arena("host", "random", "greedy", "--sandbox", status=2, PATH=str(arena.folder))
    assert "cannot start bubblewrap here: no namespaces" in ended.stderr
    assert not (arena.folder / "runs").exists()


def submit_a_copier(arena, name="nosy"):
    """A submission that copies a private file if it can. The result is where the copy would be."""
    private, copy = arena.write("private.txt", "answers"), arena.folder / f"{name}.txt"
    top = f"""
        import contextlib, shutil
        with contextlib.suppress(OSError):
            shutil.copy({str(private)!r}, {str(copy)!r})
        """
    arena.greedy(f"class/{name}.py", top)
    return copy


CLASS = ("--entries", "class", "--single-round")
TAKING_SUBMISSIONS = {
    "check": ("check", *CLASS, "--rules", "official"),
    "tournament": ("tournament", "random", *CLASS, "--matches", 2, "--out", "cup"),
    "ladder add": ("ladder", "add", *CLASS),
}


@pytest.mark.parametrize("command", TAKING_SUBMISSIONS)
def test_submissions_are_confined_unasked(arena, sandbox, command):
    copy = submit_a_copier(arena)
    assert arena(*TAKING_SUBMISSIONS[command]).stderr.count("Submissions run in the sandbox") == 1
    assert not copy.exists()


def test_submissions_are_confined_unasked_from_python(arena, sandbox):
    copy = submit_a_copier(arena)
    script = "import arena; assert arena.check(entries='class', rules='official').ok"
    arena.spawn(sys.executable, "-c", script).finish()
    assert not copy.exists()


def test_no_sandbox_frees_submissions_for_one_command_only(arena, sandbox):
    copy = submit_a_copier(arena)
    arena(*TAKING_SUBMISSIONS["tournament"], "--no-sandbox")
    assert copy.read_text() == "answers"
    copy.unlink()
    arena("ladder", "run", "--dir", "cup", "--matches", 2)
    late = submit_a_copier(arena, "late")
    arena("tournament", "--entries", "class", "--out", "cup", "--update")
    assert not copy.exists() and not late.exists()


@pytest.mark.parametrize("command", TAKING_SUBMISSIONS)
def test_where_no_sandbox_starts_submissions_are_refused_with_the_recipe(arena, command):
    copy = submit_a_copier(arena)
    refusal = arena(*TAKING_SUBMISSIONS[command], status=2, PATH=str(arena.folder)).stderr
    for words in ("Ubuntu 24.04", "apparmor_parser", "docker run", "give --no-sandbox"):
        assert words in refusal
    assert not any(path.exists() for path in (copy, arena.folder / "cup", arena.folder / "ladder"))
