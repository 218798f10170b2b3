import os
import subprocess
import sys


def run(code, **environment):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_importing_loads_nothing_heavy():
    loaded = run("import sys, skbearing; skbearing.Recording; print(*sys.modules)")
    assert not {"torch", "numba", "matplotlib", "sklearn", "pandas"} & set(loaded)


def test_features_need_no_torch():
    loaded = run(
        "import sys, skbearing as s; s.VMDTransformer, s.SpectrumClassifier; print(*sys.modules)"
    )
    assert not {"torch", "matplotlib"} & set(loaded)
