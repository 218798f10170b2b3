"""numba's cache on disk, made safe to rely on.

numba's own fails on a damaged file, misses changes in other files, and is passed over where it
cannot be written, as in an image that one user built and another runs. It has no public way to
mend these, so this rests on its internals, and tests/signal/test_kernel_cache.py holds them to it.
"""

import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
from numba.core import caching
from numba.core.compiler import CompileResult
from numba.misc.appdirs import AppDirs


class KernelCache(caching.NullCache):
    """One kernel's machine code, in files named by everything that went into it."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        for _, file in self._files(signature, context.codegen()):
            with suppress(Exception):  # unpickling a damaged file can raise anything
                if (saved := file.load("code")) is not None:
                    return CompileResult._rebuild(context, *saved)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses, which hold in this process only
            return
        for folder, file in self._files(signature, compiled.codegen):
            with suppress(OSError):
                os.makedirs(folder, exist_ok=True)
                file.flush()  # the index may be what is damaged
                file.save("code", compiled._reduce())
                return

    def _files(self, signature: Any, codegen: Any) -> Iterator[tuple[str, Any]]:
        """In the folder that numba prefers, and then in the user's own."""
        function = self._dispatcher.py_func
        versions = numba.__version__, sys.version_info[:2]
        key = repr((function.__module__, signature, codegen.magic_tuple(), versions)).encode()
        digest = hashlib.sha256(b"".join([key, *_contents(self._dispatcher, (), set())]))
        name = f"{function.__name__}-{digest.hexdigest()[:24]}"
        beside = os.path.join(os.path.dirname(inspect.getfile(function)), "__pycache__")
        chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
        for folder in chosen or beside, AppDirs("numba", appauthor=False).user_cache_dir:
            yield folder, caching.IndexDataCacheFile(folder, name, None)


def _contents(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[bytes]:
    """What numba compiles in of a value, in code that uses these names: at any depth."""
    if numba.extending.is_jitted(value):
        options = value.targetoptions.items()
        yield repr(sorted((k, sorted(v) if isinstance(v, set) else v) for k, v in options)).encode()
    function = inspect.unwrap(value) if callable(value) else value
    if isinstance(function, FunctionType | ModuleType):
        origin = getattr(function, "__module__", None) or function.__name__
        if origin.partition(".")[0] in ("numpy", "numba") or (function, names) in seen:
            yield function.__name__.encode()
            return
        seen.add((function, names))
    if isinstance(function, FunctionType):
        names = tuple(_names(function.__code__))
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        used = [function.__globals__[name] for name in names if name in function.__globals__]
        parts = [function.__code__, function.__defaults__, *cells, *used]
    elif isinstance(value, ModuleType):
        parts = [vars(value)[name] for name in names if name in vars(value)]
    elif isinstance(value, CodeType):
        parts = [value.co_code, value.co_names, value.co_varnames, *value.co_consts]
    else:
        yield pickle.dumps(value)
        return
    for part in parts:
        yield from _contents(part, names, seen)


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that code reads, and the functions inside it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
