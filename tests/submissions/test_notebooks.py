"""A notebook that runs in Jupyter or Colab runs as a bot."""

import runpy
import sys

import pytest
from submitting import code, notebook

from arena.bots.submissions.notebooks import convert
from arena.errors import InputError


@pytest.fixture
def converted(tmp_path, monkeypatch):
    def converted(*cells):
        (path := tmp_path / "n.ipynb").write_text(notebook(*cells))
        result = convert(path)
        for name, text in result.files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return result

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield converted
    for name in ("_notebook_shell", "written"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "cells",
    [
        ["%matplotlib inline\n!echo it's\nfiles = !ls\nlen?\nx = 3"],
        ["%%bash\nrm -rf x", "%%capture\n%%time\ny = 4\nx = (7\n%y)"],
        ['%pip list\nx = len("""\n!a""")'],
        ["if True:\n    %time x = 3"],
        ["x = %time 1 + 2"],
        ["x = 3\ndisplay(x)\nget_ipython().events.register('a', print)"],
        ["import asyncio\nx = await asyncio.sleep(0, 3)"],
        ["pip install numpy", "ls", "cd ..", "!echo one \\\n  two\nx = 3"],
        ["x = 3", "from __future__ import annotations\ndef f(a: Unknown): ..."],
        ["  x = 3\n  y = 4"],
        [">>> x = 3"],
        [
            "%%writefile data/w.txt\n1",
            "%%writefile -a data/w.txt\n2",
            "with open('data/w.txt') as f: x = sum(map(int, f))",
        ],
        ["%%writefile /content/written.py\nx = 3", "from written import x"],
        ["%%writefile written.py\nx = 3", "%run written.py"],
        ["#@title Set-up\n\n# Once\n%%bash\npip install x", "# Timed\n%%time\nx = 3"],
        ["#@title Helper\n%%writefile written.py\nx = 3", "from written import x"],
        ["# %%bash\nx = 3"],
        ["from google.colab import files\nx = 3\nfiles.download('bot.py')"],
        ["try:\n    from google.colab import drive\n    x = 0\nexcept ImportError:\n    x = 3"],
    ],
)
def test_cells_do_what_they_do_in_jupyter(converted, cells):
    converted(*cells)
    assert runpy.run_path("n.py")["x"] == 3


def test_what_cannot_be_done_is_named(converted):
    cells = ["from google.colab import drive\ndrive.mount('/content/drive')", "!wget a", "%%sql\n"]
    steps = "; ".join(converted(*cells, "%%writefile ../out.py\n").steps)
    for said in ("Google Drive cannot be mounted", "not run (wget)", "cell 4 is not run", "../out"):
        assert said in steps


def test_the_cells_beside_a_written_bot_run_only_if_it_needs_them(converted):
    written = "%%writefile written.py\n" + code(1)
    assert converted(written, "import written").files.keys() == {"written.py"}
    assert converted(written, "import written\nclass Top(written.B): ...").files["bot.toml"]
    needy = written + "with open('w.txt') as f: x = int(f.read())"
    result = converted("import pathlib\npathlib.Path('w.txt').write_text('3')", needy)
    main = result.files["bot.toml"].split('"')[1]
    assert runpy.run_path(main)["x"] == 3
    with pytest.raises(InputError, match="several bots"):
        converted(written, code(2))
