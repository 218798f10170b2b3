"""Importing changes nothing in the process. The libraries that we use answer for themselves."""

import ast
import gc
import importlib
import logging
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import tracemalloc
import warnings
from pathlib import Path

SOURCES = sorted((Path(__file__).parents[2] / "skbearing").rglob("*.py"))


def import_libraries():
    for path in SOURCES:
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.Import | ast.ImportFrom) and "skbearing" not in ast.unparse(
                node
            ):
                exec(ast.unparse(node), {})


def state():
    import matplotlib
    import numba
    import numpy as np
    import pandas as pd
    import sklearn
    import torch
    from threadpoolctl import threadpool_info

    torch_settings = torch.get_num_threads(), torch.get_default_dtype(), torch.is_grad_enabled()
    generators = random.getstate(), np.random.get_state(), torch.get_rng_state().numpy()  # noqa: NPY002
    return {
        "warnings": (list(warnings.filters), warnings.showwarning, warnings.formatwarning),
        "environment": (dict(os.environ), os.getcwd(), list(sys.path)),
        "threads": (threading.enumerate(), threadpool_info()),
        "generators": pickle.dumps(generators),
        "hooks": (sys.excepthook, sys.stdout, sys.stderr, signal.getsignal(signal.SIGINT)),
        "interpreter": (gc.isenabled(), gc.get_threshold(), sys.getrecursionlimit()),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "matplotlib": (dict(dict.items(matplotlib.rcParams)), list(matplotlib.colormaps)),
        "numba": {name: value for name, value in vars(numba.config).items() if name.isupper()},
        "numpy": (np.geterr(), np.get_printoptions()),
        "pandas": pd.describe_option(_print_desc=False),
        "scikit-learn": sklearn.get_config(),
        "torch": (*torch_settings, torch.are_deterministic_algorithms_enabled()),
    }


def check():
    import_libraries()
    before = state()
    for path in SOURCES:
        parts = path.relative_to(SOURCES[0].parents[1]).with_suffix("").parts
        if parts[-1] != "__main__":
            tracemalloc.start()
            importlib.import_module(name := ".".join(parts).removesuffix(".__init__"))
            kept, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            # Freeing a large block would change what glibc's allocator keeps from then on.
            assert peak - kept < 2e6, f"{name} takes and frees {peak - kept} bytes."
    changed = [topic for topic, value in state().items() if value != before[topic]]
    assert not changed, f"Importing changes {changed}."


def test_importing_every_module_changes_nothing_in_the_process(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, __file__], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert not list(tmp_path.iterdir())


if __name__ == "__main__":
    check()
