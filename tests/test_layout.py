"""The shape of the package. import-linter checks its layers; this checks what lies within them."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import cgp

PACKAGE = Path(cgp.__file__).parent


def test_no_circle_of_files():
    """Imports inside functions, and those for type checkers, count too."""
    graph = grimp.build_graph("cgp", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100


def test_only_the_compile_package_reaches_inside_numba_and_llvmlite():
    insides = ("llvmlite", "numba.core", "numba.extending", "numba.cuda.extending")
    users = set()
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            names = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            names += [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if any(name.startswith(insides) for name in names):
                users.add(file.relative_to(PACKAGE))
    assert users and [file for file in users if file.parts[0] != "compile"] == []
