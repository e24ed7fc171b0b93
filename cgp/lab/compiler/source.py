"""Finds the text of a function, and proves that it is the text that Python is running."""

import __future__

import ast
import linecache
import threading
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType

from cgp.lab.model import NotCompilable

_one_parser = threading.Lock()  # some versions of `ast` fail on two threads at once, as in a sweep


@lru_cache(maxsize=1024)
def definition_of(code: CodeType) -> ast.FunctionDef:
    """The `def` that a code object was made from.

    The file may have been edited since its import, so its text counts only if it compiles to the
    same code. Raises `NotCompilable` otherwise.
    """
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename))
    if not text:
        raise NotCompilable(f"the source of {code.co_name} cannot be found")
    if code.co_name == "<lambda>":
        raise NotCompilable("a lambda is not compiled")
    for statement in _statements_that_make(code, text):
        for node in ast.walk(statement):
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                first_line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                if first_line == code.co_firstlineno:
                    return node
    raise NotCompilable(
        f"{code.co_name} is not a plain function, or its file has changed since it was imported"
    )


def _statements_that_make(code: CodeType, text: str) -> list[ast.stmt]:
    """Top-level statements of the text that compile to `code`; none if there are no such."""
    flags = code.co_flags & __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    try:
        with _one_parser:
            whole = ast.parse(text).body
            # A notebook compiles each statement alone, which can give other bytecode.
            alone = [each for each in whole if (each.end_lineno or 0) >= code.co_firstlineno][:1]
            for statements in (whole, alone):
                tree = ast.Module(statements, [])
                module = compile(tree, code.co_filename, "exec", flags, dont_inherit=True)
                if code in _nested_in(module):
                    return alone
    except (SyntaxError, ValueError):
        pass
    return []


def _nested_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested_in(constant)
