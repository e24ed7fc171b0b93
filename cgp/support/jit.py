"""numba, with a cache that is never stale and works from a read-only install."""

import os
import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic, register_jitable

F = TypeVar("F", bound=Callable[..., Any])


_MERGED = {"_nrt": False, "forceinline": True, "error_model": "numpy"}


@cache
def _cache_folder(package: Path) -> Path | None:
    """numba notices changes only in a function's own file, so the folder is named after all
    the files beside it, and after the helpers here."""
    files = [*sorted(package.glob("*.py")), *sorted(Path(__file__).parent.glob("*.py"))]
    sources = b"".join(path.read_bytes() for path in files)
    version = sha256(sources + repr(numba.config.BOUNDSCHECK).encode()).hexdigest()[:16]
    home = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folder = Path(os.environ.get("CGP_CACHE_DIR") or f"{home}/cgp").expanduser() / version
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def _folder_for(function: Any) -> Path | None:
    return _cache_folder(Path(function.__code__.co_filename).parent)


def compiled(function: F, **options: Any) -> F:
    """Compile a function when it is first called. It runs without the interpreter's lock."""
    folder, theirs = _folder_for(function), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        options = {"cache": bool(folder), "nogil": True, "error_model": "numpy"} | options
        return cast(F, numba.njit(function, **options))
    finally:
        numba.config.CACHE_DIR = theirs


def compiled_with(function: F, design: object, **options: Any) -> F:
    """Like `compiled`, for a closure whose variables all follow from a design.

    numba's cache would never find a closure again, since it tells helpers apart by identity. So
    this closure stands for the design's text there.
    """
    key = sha256(repr(design).encode()).hexdigest()[:16]
    function.__qualname__ = f"{function.__name__}_{key}"
    dispatcher: Any = compiled(function, **options)
    dispatcher._cache._index_key = lambda signature, codegen: (signature, codegen.magic_tuple())
    return cast(F, dispatcher)


def helper(function: F) -> F:
    """For a function that only compiled code calls, and that allocates nothing.

    It is merged into its callers, and counts no references to the arrays that it is passed.
    """
    return cast(F, numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_MERGED))


def also_compiled(*functions: Callable[..., Any]) -> None:
    """Let compiled code call these as helpers. They stay plain functions for Python."""
    for function in functions:
        register_jitable(**_MERGED)(function)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says why nothing is happening, the first time that our code is not found in the cache."""

    said = False

    def on_start(self, started: Any) -> None:
        function = started.data["dispatcher"].py_func
        if not self.said and str(function.__module__).startswith("cgp."):
            self.said = True
            kept = _folder_for(function)
            later = "Later runs reuse it." if kept else "Set CGP_CACHE_DIR to keep it."
            print(f"cgp: Compiling an engine, which takes a few seconds. {later}", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def _call(_: Any, address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = [
            context.cast(builder, builder.extract_value(values[1], index), kind, numba.int64)
            for index, kind in enumerate(arguments)
        ]
        kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * len(words))
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), words)

    return numba.int64(numba.int64, arguments), generate


call: Callable[[int, tuple[Any, ...]], int] = intrinsic(_call)
"""In compiled code: call the machine code at an address, with integers, for an integer."""
