import io
import sys
from types import SimpleNamespace

import pytest

from skbearing.cli import main


@pytest.fixture
def run_command(monkeypatch, capsys):
    def run(*arguments, piped=b""):
        monkeypatch.setattr(sys, "argv", ["skbearing", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, errors=err.splitlines())

    return run
