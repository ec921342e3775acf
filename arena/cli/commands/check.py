"""The `arena check` command."""

from typing import Unpack

from typer import Exit

from arena.cli.options import Bots, Json
from arena.runner.options import CheckOptions


def check(bots: Bots = None, *, json: Json = False, **options: Unpack[CheckOptions]) -> None:
    """Test bots on every kind of decision, under every preset or just the rules given."""
    from arena.checking import commands as checking
    from arena.cli.playing import watch
    from arena.cli.terminal import print_json, show

    checks = watch(checking.check, bots or [], **options)
    print_json(checks.to_dict()) if json else show(checks.lines())
    if not checks.ok:
        raise Exit(1)
