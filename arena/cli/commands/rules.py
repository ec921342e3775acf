"""The `arena rules` command."""

from typing import Annotated

from typer import Argument


def rules(
    source: Annotated[
        str | None, Argument(metavar="PRESET|FILE", help="Print these rules as a TOML file.")
    ] = None,
) -> None:
    """Explain the presets and rule options."""
    import json
    import textwrap

    from arena.cli.terminal import out, say
    from uno_engine.options import OPTIONS, PRESETS

    def wrap(text: str, indent: str) -> str:
        return textwrap.fill(
            text, min(out.width, 100), initial_indent=indent, subsequent_indent=indent
        )

    if source is not None:
        from arena.runner.settings import read_rules

        for name, value in read_rules({"rules": source}).as_dict().items():
            say(f"{wrap(OPTIONS[name].meaning, '# ')}\n{name} = {json.dumps(value)}\n")
        return
    say("Presets (--rules NAME)\n", "strong")
    for name, preset in PRESETS.items():
        say(f"  {name}", "name")
        say(wrap(preset.meaning, "      "))
        if changes := [f"{key}={str(value).lower()}" for key, value in preset.changes.items()]:
            say(wrap(", ".join(changes), "      "), "quiet")
    say("\nOptions (--rule KEY=VALUE), each with its value under official\n", "strong")
    for name, option in OPTIONS.items():
        say(f"  {name} = {str(option.default).lower()}", "name")
        say(wrap(option.meaning, "      "))
    say("\nFor a file to edit and give to --rules: arena rules party > house.toml")
