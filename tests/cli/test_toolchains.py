"""The sandbox runs programs however they were installed, and shows nothing of their owner's."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from driver import NO_FAULTS

import arena as package
from arena.launch.mounts import Mounts
from arena.launch.toolchains import find_toolchains

BRIEFLY = ("greedy", "--single-round", "--matches", 1, "--move-time", "20s", "--sandbox")
PLAYER = r"""exec sed -un 's/^decision.* legal_actions=\([^, ]*\).*/\1/p'"""
SECRETS = ("credentials.toml", ".npmrc", "pip.conf", "etc/npmrc", "conf/settings.xml", "src/a.py")


def script(arena, name, text):
    path = arena.write(name, f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def install(arena, prefix, name):
    """A program that works only beside its library, with secrets all around."""
    arena.write(f"{prefix}/lib/{name}.sh", PLAYER)
    for secret in SECRETS:
        arena.write(f"{prefix}/{secret}", "SECRET")
        arena.write(f"{prefix.split('/')[0]}/{secret}", "SECRET")
    text = f'. "$(dirname "$(readlink -f "$0")")/../lib/{name}.sh"'
    return script(arena, f"{prefix}/bin/{name}", text)


def test_each_way_to_install_a_program_works_and_shows_no_secret(arena, sandbox):
    home = arena.folder
    install(arena, ".nvm/versions/node/v22", "node")
    install(arena, ".sdkman/candidates/scala/3", "scala")
    link(home / ".sdkman/candidates/scala/current", "3")
    link(home / ".local/bin/linked", install(arena, "opt/tool", "linked"))
    script(arena, ".local/bin/lone", PLAYER)
    arena.write(".local/share/keyring", "SECRET")
    arena.write(".local/lib/notes", "SECRET")
    real = install(arena, ".rbenv/versions/3", "irb")
    script(arena, ".rbenv/bin/rbenv", f'[ "$PWD $*" = "/ which irb" ] && echo {real}')
    shim = script(arena, ".rbenv/shims/irb", "exit 1")
    real = install(arena, ".rustup/toolchains/stable", "cargo")
    proxy = script(arena, ".cargo/bin/rustup", f'[ "$*" = "which cargo" ] && echo {real}')
    (home / ".cargo/bin/cargo").hardlink_to(proxy)
    arena.write(".cargo/credentials.toml", "SECRET")
    folders = [".nvm/versions/node/v22/bin", ".sdkman/candidates/scala/current/bin"]
    folders += [".local/bin", ".rbenv/shims", ".cargo/bin"]
    path = os.pathsep.join([*(str(home / folder) for folder in folders), os.environ["PATH"]])

    commands = {name: name for name in ("scala", "linked", "lone", "irb")}
    commands |= {"absolute": shim, "through-a-script": "sh run.sh"}
    search = f"! grep -rs SECRET {home} && test -d {home}/.nvm"
    for name, command in commands.items():
        toml = f"protocol = 'stdio'\ncommand = '{command}'\nbuild = '{search}'"
        arena.write(f"class/{name}/bot.toml", toml)
    arena.write("class/through-a-script/run.sh", "node < /dev/null && exec cargo")
    flags = ("--entries", "class", "--rules", "official", "--single-round", "--json")
    rows = arena("check", *flags, status=None, PATH=path, HOME=str(home)).json["bots"]
    assert {row["name"]: row.get("problem") for row in rows} == dict.fromkeys(commands)


def test_a_bot_cannot_open_a_folder_by_naming_a_program_in_it(arena):
    private = install(arena, "private", "mark")
    arena.write("fake/pyvenv.cfg", "")
    link(arena.folder / "fake/bin/mark", private)
    link(arena.folder / "fake/bin/python", os.path.realpath(sys.executable))
    link(arena.folder / "fake/lib", arena.folder / "private")
    names = [private, arena.folder / "fake/bin/mark", arena.folder / "fake/bin/python"]
    mounts = Mounts(find_toolchains(map(str, names)).paths, [])
    assert mounts.shows(arena.folder / "fake/bin/python")
    assert not any(map(mounts.shows, (arena.folder / "private").rglob("*")))
    assert f"--ro-bind-try {arena.folder}/fake/lib" not in " ".join(mounts.arguments())


def test_a_run_inside_a_shown_folder_is_hidden_but_a_python_inside_that_is_not(tmp_path):
    (tmp_path / "run/venv").mkdir(parents=True)
    mounts = Mounts([tmp_path, tmp_path / "run/venv"], [tmp_path / "run"])
    seen = [mounts.shows(tmp_path / name) for name in ("a", "run/run.json", "run/venv/python")]
    assert seen == [True, False, True]


@pytest.mark.skipif(not shutil.which("cargo"), reason="it needs cargo")
def test_cargo_builds_a_bot(arena, sandbox):
    toml = "protocol = 'stdio'\nbuild = 'true && cargo build'\ncommand = './target/debug/crab'"
    arena.write("crab/bot.toml", toml)
    arena.write("crab/Cargo.toml", "[package]\nname = 'crab'\nversion = '1.0.0'\nedition = '2021'")
    source = """
        fn main() {
            for line in std::io::stdin().lines().flatten() {
                if let Some((_, legal)) = line.split_once(" legal_actions=") {
                    println!("{}", legal.split([',', ' ']).next().unwrap());
                }
            }
        }
        """
    arena.write("crab/src/main.rs", source)
    assert arena.json("host", "crab", *BRIEFLY)["bots"][0]["faults"] == NO_FAULTS


def test_the_arena_may_be_in_an_environment_that_was_made_through_links(arena, sandbox):
    """The environment is also the course's folder, as after `python -m venv .`."""
    link(arena.folder / "links/real", Path(sys.executable).resolve().parent)
    link(arena.folder / "other/python3", f"../links/real/{Path(sys.executable).resolve().name}")
    arena.spawn(arena.folder / "other/python3", "-m", "venv", "--without-pip", "course").finish()
    (packages,) = (arena.folder / "course").glob("lib/*/site-packages")
    borrowed = [str(Path(package.__file__).parent.parent), *filter(None, sys.path)]
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    marks = arena.write("course/marks.csv", "")
    probe = f"""
        import subprocess, sys
        from pathlib import Path
        from arena.bots.spec import BotSpec
        from arena.launch.sandbox import Sandbox, check_sandbox
        check_sandbox()
        bot = BotSpec("my", "script", "", {str(arena.folder)!r}, "probe.py")
        code = "import os, sys; print(sys.prefix, os.path.exists({str(marks)!r}))"
        sandbox = Sandbox(Path({str(arena.folder / "private")!r}), 1 << 30, [])
        core = {min(os.sched_getaffinity(0))}
        launch = sandbox.launch(bot, "", core, [sys.executable, "-c", code])
        sys.exit(subprocess.call(launch.command, env=launch.environment))
        """
    (arena.folder / "private").mkdir()
    ended = arena.spawn(arena.folder / "course/bin/python", arena.write("probe.py", probe)).finish()
    assert ended.stdout == f"{arena.folder / 'course'} False\n"


def test_a_bot_may_change_its_small_files_and_read_its_large_ones(arena, sandbox):
    top = """
        import pathlib
        with open("data/seen.txt", "a+") as file:
            print("again", file=file, end="")
        print(open("data/seen.txt").read(), pathlib.Path("weights").stat().st_size >> 20)
        print(len(list(pathlib.Path("many").iterdir())))
        """
    arena.greedy("my/bot.py", top)
    seen = arena.write("my/data/seen.txt", "once ")
    (arena.folder / "my/weights").write_bytes(bytes(70 << 20))
    for number in range(300):
        arena.write(f"my/many/{number}", "")
    arena("host", "my", *BRIEFLY, "--matches", 2, "--out", "run")
    assert (arena.folder / "run/output/my.log").read_text() == "once again 70\n300\n" * 2
    assert seen.read_text() == "once "
