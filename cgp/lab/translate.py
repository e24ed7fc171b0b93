"""Rewrites a cell's method so that numba can compile it, and so that it cannot differ in silence.

Loops over the neighbours index the grid directly. Integer arithmetic is checked for overflow, and
each store for a value that the field cannot hold; either raises, and the task runner takes over.
"""

import ast
import inspect
import operator
from collections.abc import Callable
from itertools import count
from textwrap import dedent
from typing import Any

from numba import types
from numba.extending import intrinsic, overload

from cgp.lab.model import NotCompilable

_CHECKED = {
    ast.Add: "_add",
    ast.Sub: "_sub",
    ast.Mult: "_mul",
    ast.Pow: "_pow",
    ast.LShift: "_lshift",
    ast.RShift: "_rshift",
}
_ROUNDINGS = ("int", "round", "floor", "ceil", "trunc")


def _checked(name: str) -> Callable[[Any, Any], Any]:
    plain = getattr(operator, name)

    def with_overflow(_: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = getattr(builder, f"s{name}_with_overflow")(*values)
            with builder.if_then(builder.extract_value(result, 1), likely=False):
                context.call_conv.return_user_exc(builder, OverflowError, ("past 64 bits",))
            return builder.extract_value(result, 0)

        return types.int64(types.int64, types.int64), generate

    exact = intrinsic(with_overflow)

    def guarded(a: Any, b: Any) -> Any:
        largest = abs(float(a)) ** b if name == "pow" else abs(float(a)) * 2.0**b
        if b < 0 or (b > 63 if name == "rshift" else not largest < 9e18):
            raise OverflowError("past 64 bits, or a negative power")
        return plain(a, b)

    def operation(a: Any, b: Any) -> Any:
        raise NotImplementedError

    def choose(a: Any, b: Any) -> Any:
        if not all(isinstance(each, types.Integer | types.Boolean) for each in (a, b)):
            return lambda a, b: plain(a, b)
        return guarded if name in ("pow", "lshift", "rshift") else lambda a, b: exact(a, b)

    # numba compares the signatures, annotations and all.
    for function in (guarded, choose):
        function.__annotations__ = {}
    overload(operation, jit_options={"forceinline": True})(choose)
    return operation


OPERATIONS = {name: _checked(name[1:]) for name in _CHECKED.values()}


def _code(text: str, **parts: ast.AST) -> Any:
    """Parse statements, with some of their names replaced by trees."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return parts.get(node.id, node)

    return Filler().visit(ast.parse(text)).body


class _Translator(ast.NodeTransformer):
    def __init__(
        self, own: str, neighbours: str | None, lab: str, fields: dict[str, type], sets: set[str]
    ) -> None:
        self._own, self._neighbours, self._lab, self._fields, self._sets = (
            own,
            neighbours,
            lab,
            fields,
            sets,
        )
        self._numbers = count()
        self._hoisted: list[ast.stmt] = []

    def _is(self, node: ast.AST, name: str | None) -> bool:
        return isinstance(node, ast.Name) and node.id == name

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        outer, self._hoisted = self._hoisted, []
        result = super().visit(node)
        hoisted, self._hoisted = self._hoisted, outer
        return [*hoisted, *(result if isinstance(result, list) else [result])]

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [each for statement in statements for each in self.visit(statement)]

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id == self._neighbours:
            raise NotCompilable("the neighbours can only be looped over, indexed, or given to len")
        return node

    def visit_For(self, node: ast.For) -> Any:
        if not self._is(node.iter, self._neighbours):
            return self.generic_visit(node)
        offset = f"_offset{next(self._numbers)}"
        (loop,) = _code(
            f"for {offset} in _near[2]:\n EACH = _near[0][_unsigned(_near[1] + {offset})]",
            EACH=node.target,
        )
        loop.body += self._block(node.body)
        loop.orelse = self._block(node.orelse)
        return loop

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if self._is(node.value, self._neighbours) and not isinstance(node.slice, ast.Slice):
            return _code(
                "_near[0][_near[1] + _near[2][_within(WHICH, len(_near[2]))]]",
                WHICH=self.visit(node.slice),
            )[0].value
        raise NotCompilable(
            "only the neighbours can be indexed, since compiled code checks no other bounds"
        )

    def visit_Call(self, node: ast.Call) -> Any:
        function, arguments = node.func, node.args
        if (
            isinstance(function, ast.Attribute)
            and self._is(function.value, self._lab)
            and function.attr == "random"
        ):
            return _code(f"_draw({self._lab})")[0].value
        if isinstance(function, ast.Attribute) and self._is(function.value, self._own):
            raise NotCompilable(f"it calls another method, {function.attr}")
        if (
            len(arguments) == 1
            and self._is(function, "len")
            and self._is(arguments[0], self._neighbours)
        ):
            return _code("len(_near[2])")[0].value
        if (
            len(arguments) == 1
            and isinstance(arguments[0], ast.GeneratorExp | ast.ListComp)
            and isinstance(function, ast.Name)
        ):
            return self._reduction(function.id, arguments[0], node.keywords)
        if len(arguments) == 1 and ast.unparse(function).removeprefix("math.") in _ROUNDINGS:
            return ast.Call(function, [_code("_small(A)", A=self.visit(arguments[0]))[0].value], [])
        if "random" in ast.unparse(function):
            raise NotCompilable("it draws from a generator other than lab.random()")
        return self.generic_visit(node)

    def _reduction(
        self, name: str, loop: ast.GeneratorExp | ast.ListComp, keywords: list[ast.keyword]
    ) -> Any:
        """sum(...), any(...) and so on over a comprehension, as a loop in a small function."""
        forms = {
            "sum": ("_total = 0", "_total = _total + EACH", "return _total"),
            "any": ("pass", "if EACH: return True", "return False"),
            "all": ("pass", "if not EACH: return False", "return True"),
            "max": ("_all = []", "_all.append(EACH)", "return max(_all)"),
            "min": ("_all = []", "_all.append(EACH)", "return min(_all)"),
        }
        if (
            name not in forms
            or keywords
            or (isinstance(loop, ast.ListComp) and name in ("any", "all"))
        ):
            raise NotCompilable(f"of comprehensions, only those in {', '.join(forms)} are compiled")
        first, each, last = forms[name]
        body = _code(each, EACH=loop.elt)
        for generator in reversed(loop.generators):
            for condition in reversed(generator.ifs):
                body = [ast.If(condition, body, [])]
            body = [ast.For(generator.target, generator.iter, body, [])]
        (function,) = _code(f"def _reduce{next(self._numbers)}():\n {first}\n {last}")
        function.body = self._block([function.body[0], *body, function.body[1]])
        self._hoisted.append(function)
        return _code(f"{function.name}()")[0].value

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        name = _CHECKED.get(type(node.op))
        return _code(f"{name}(A, B)", A=node.left, B=node.right)[0].value if name else node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        self.generic_visit(node)
        if isinstance(node.op, ast.Not) or isinstance(node.operand, ast.Constant):
            return node
        # numba would take the negative of a bool as a bool.
        return ast.UnaryOp(node.op, _code("_mul(A, 1)", A=node.operand)[0].value)

    def visit_Compare(self, node: ast.Compare) -> Any:
        last = node.comparators[0]
        if (
            isinstance(last, ast.Attribute)
            and self._is(last.value, self._lab)
            and last.attr in self._sets
            and len(node.ops) == 1
        ):
            negation = {ast.In: "", ast.NotIn: "not "}.get(type(node.ops[0]))
            if negation is not None:
                return _code(
                    f"{negation}_has_bit({self._lab}.{last.attr}_, A)", A=self.visit(node.left)
                )[0].value
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if isinstance(node.ctx, ast.Store) or (
            self._is(node.value, self._own) and node.attr not in self._fields
        ):
            raise NotCompilable(
                f"{ast.unparse(node)} is not a plain use of one of the cell's own fields"
            )
        return self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        current = _code(ast.unparse(node.target))[0].value
        return self.visit_Assign(ast.Assign([node.target], ast.BinOp(current, node.op, node.value)))

    def visit_Assign(self, node: ast.Assign) -> Any:
        stores: list[ast.stmt] = []

        def through_a_name(target: ast.expr) -> ast.expr:
            if isinstance(target, ast.Tuple):
                return ast.Tuple([through_a_name(each) for each in target.elts], ast.Store())
            if (
                isinstance(target, ast.Attribute)
                and self._is(target.value, self._own)
                and target.attr in self._fields
            ):
                name, field = f"_value{next(self._numbers)}", f"{self._own}.{target.attr}"
                stores.extend(_code(f"{field} = {name}\nif {field} != {name}: raise TypeError()"))
                return ast.Name(name, ast.Store())
            visited: ast.expr = self.visit(target)
            return visited

        return [
            ast.Assign([through_a_name(each) for each in node.targets], self.visit(node.value)),
            *stores,
        ]


def translate(
    method: Callable[..., Any], fields: dict[str, type], sets: set[str], helpers: dict[str, Any]
) -> tuple[Callable[..., Any], bool]:
    """The method as a plain function for numba. In place of the neighbours, it takes the padded
    grid, the cell's index there, and the offsets. Also whether it makes any list."""
    try:
        (function,) = ast.parse(dedent(inspect.getsource(method))).body
    except (OSError, TypeError, SyntaxError):
        raise NotCompilable("its source cannot be found") from None
    if (
        not isinstance(function, ast.FunctionDef)
        or function.decorator_list
        or len(function.args.args) < 2
    ):
        raise NotCompilable("it is not a plain method with the usual parameters")
    own, *others, lab = parameters = function.args.args
    neighbours = others[0].arg if others and method.__name__ == "observe" else None
    function.body = _Translator(own.arg, neighbours, lab.arg, fields, sets)._block(function.body)
    function.returns = None
    for parameter in parameters:
        parameter.annotation, parameter.arg = (
            None,
            "_near" if parameter.arg == neighbours else parameter.arg,
        )
    namespace = (
        method.__globals__ | dict(inspect.getclosurevars(method).nonlocals) | OPERATIONS | helpers
    )
    exec(ast.unparse(ast.fix_missing_locations(function)), namespace)
    makes_lists = any(isinstance(node, ast.List | ast.ListComp) for node in ast.walk(function))
    return namespace[function.name], makes_lists
