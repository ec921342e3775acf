import pytest

from arena.bots.arguments import read_bots_and_submissions


@pytest.fixture
def read(tmp_path):
    def read(files, names=None, entries="in", earlier={}):  # noqa: B006
        for name, content in files.items():
            (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if names is not None:
            (tmp_path / "names.csv").write_bytes(names)
        return read_bots_and_submissions(
            [], [], tmp_path / entries, names and tmp_path / "names.csv", earlier
        )

    return read
