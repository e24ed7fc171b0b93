"""Finds the text of a function, and proves that it is the text that Python is running.

Python keeps only a function's bytecode, and the name of its file. The file may have been edited
since it was imported. So its text counts only if compiling it gives that very bytecode again.
"""

import __future__

import ast
import linecache
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType

from cgp.lab.errors import NotCompilable

_one_parser = threading.Lock()  # some versions of `ast` fail on two threads at once, as in a sweep


@lru_cache(maxsize=1024)
def definition_of(code: CodeType) -> ast.FunctionDef:
    """Return the syntax tree of the `def` that a code object was made from.

    Raises:
        NotCompilable: There is no such text, or it is not a plain `def`.
    """
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename))
    if not text:
        raise NotCompilable(f"the source of {code.co_name} cannot be found")
    if code.co_name == "<lambda>":
        raise NotCompilable("a lambda is not compiled")
    if statement := _statement_that_makes(code, text):
        for node in ast.walk(statement):
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                first_line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                if first_line == code.co_firstlineno:
                    return node
    raise NotCompilable(
        f"{code.co_name} is not a plain function, or its file has changed since it was imported"
    )


def _statement_that_makes(code: CodeType, text: str) -> ast.stmt | None:
    """Return the top-level statement of the text that compiles to `code`, if there is one."""
    # A notebook's cell may use `await`, and inherit `from __future__` from an earlier cell.
    flags = (code.co_flags & __future__.annotations.compiler_flag) | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with suppress(SyntaxError, ValueError), _one_parser:
        whole = ast.parse(text).body
        statement = next((it for it in whole if (it.end_lineno or 0) >= code.co_firstlineno), None)
        if statement is None:
            return None
        # A notebook compiles each statement alone, which can give other bytecode.
        for statements in (whole, [statement]):
            tree = ast.Module(statements, [])
            if code in _nested_in(
                compile(tree, code.co_filename, "exec", flags, dont_inherit=True)
            ):
                return statement
    return None


def _nested_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested_in(constant)
