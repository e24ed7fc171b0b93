"""Compiled models give what Python gives, bit for bit, or are not compiled."""

import importlib
import itertools
import math
import subprocess
import sys
from random import Random
from textwrap import dedent, indent

import numpy as np
import pytest

from cgp import CGPError
from cgp.lab import Grid, ModelError

MODULE = """
import math
import numba
import numpy as np
from enum import IntEnum
from attrs import define, field, frozen
from cgp.lab import Cell, Model

{outside}

@define
class Probe(Cell):
    case: int = -1
    i: int = 3
    j: int = -2
    u: float = 0.805
    v: float = -1.5
    b: bool = True

{members}

@frozen(kw_only=True)
class Probes(Model):
    cell_classes = (Probe,)
    width: int = 3
    height: int = 3
    rate: float = 0.25
    mode: str = "slow"
    weights: tuple = (1, 0.5)
    chosen: frozenset[int] = frozenset({{0, 3}})
"""
_numbers = itertools.count()


@pytest.fixture
def module_of(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def load(body, outside="", members="", method="update(self, lab)"):
        name = f"probes{next(_numbers)}"
        members = f"{dedent(members)}\ndef {method}:\n{indent(dedent(body), '    ')}"
        text = MODULE.format(outside=dedent(outside), members=indent(members, "    "))
        (tmp_path / f"{name}.py").write_text(text)
        importlib.invalidate_caches()
        return importlib.import_module(name)

    return load


def outcome(grid, act=Grid.step):
    """The cells to the last bit, since `repr` tells 0.0 from -0.0; or the model's error."""
    try:
        act(grid)
    except ModelError as error:
        return str(error).splitlines()[-1]
    return repr(grid.cells.tolist())


def both(model, steps=1):
    """The grid of "auto", once it is known to agree with tasks."""
    with Grid(model) as auto, Grid(model, runner="tasks") as tasks:
        for _ in range(steps):
            assert outcome(auto) == outcome(tasks)
    return auto


# Drawn programs.

INTS = [0, 1, -1, 2, 3, -7, 10, 63, 64, 1000, 2**31, 2**53 + 1, -(2**53) - 1, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 0.5, 1.0, -1.0, 2.5, 0.1, 0.805, 2.675, 1e-310, 1e16, 2.0**53, 1e308, math.inf]
FROM_MATH = (
    "sqrt exp exp2 expm1 log log2 log10 log1p erf erfc sin cos tan asin acos atan sinh cosh tanh"
    " fabs floor ceil trunc radians degrees isnan isinf isfinite"
)
OF_ONE = ["abs", "int", "float", "bool", "round", "-", "+", "not"]
OF_ONE += [f"math.{name}" for name in FROM_MATH.split()]
OF_TWO = ["min", "max", "mixed"]
OF_TWO += [f"math.{name}" for name in ("pow", "atan2", "fmod", "copysign", "log")]
SIGNS = [*"+-*/%+-*<>", "//", "<=", "==", "!=", ">=", "and", "or"]
HELPERS = """
TABLE = (1, 2.5, True, -3)

def mixed(a, b=2):
    for n in range(3):
        if a > n:
            return a - b
    return n
"""


def whole(random):
    a, b = (random.choice(["self.i", "self.j", "self.b", "lab.x", "2", "5"]) for _ in range(2))
    sign = random.choice(["&", "|", "^", ">>", "<<", "//", "%", "*", "-"])
    b = f"({b} % 70 - 2)" if sign == "<<" else b  # or Python would fill the memory
    return random.choice([a, f"({a} {sign} {b})", f"(~({a} + 0))"])


def expression(random, depth, names=("p", "q")):
    if depth == 0:
        fields = ["self.i", "self.j", "self.u", "self.v", "self.b", "lab.rate", "lab.random()"]
        return random.choice([*fields, *names, *names, "0", "2", "0.1", "True"])
    a, b, c = (expression(random, random.randrange(depth), names) for _ in range(3))
    seen, test = (
        expression(random, random.randrange(depth), ("o.u", "o.v", "o.i", "o.b")) for _ in range(2)
    )
    reduction = random.choice(["sum", "sum", "min", "max", "any", "all"])
    return random.choice(
        [
            *(f"({a} {random.choice(SIGNS)} {b})" for _ in range(4)),
            *(f"({random.choice(OF_ONE)}({a}))" for _ in range(3)),
            f"{random.choice(OF_TWO)}({a}, {b})",
            f"({a} ** {random.choice(['2', '3', '0.5', '-1', '(self.j % 7 - 3)'])})",
            f"round({a}, {random.randrange(4)})",
            f"({a} if {b} else {c})",
            f"({a} < {b} <= {c})",
            f"({a} in {random.choice(['lab.chosen', 'TABLE', f'({b}, {c})'])})",
            f"divmod({a}, {b})[{random.randrange(2)}]",
            f"TABLE[{whole(random)} % 9 - 4]",
            f"neighbours[{whole(random)} % 17 - 8].u",
            whole(random),
            f"{reduction}({seen} for o in neighbours)",
            f"{reduction}([{seen} for o in neighbours if {test}])",
        ]
    )


def statements(random, depth, in_loop=False):
    a, b = expression(random, 2), expression(random, 1)
    target = random.choice(["p", "q", "p", "self.u", "self.v", "self.j"])
    plain = [f"{target} = {a}", f"{target} {random.choice('+-*')}= {b}", f"p, q = q, {b}"]
    if depth == 0:
        return random.choice(plain)
    block, other, turn = (
        indent(statements(random, depth - 1, looping), "    ")
        for looping in (in_loop, in_loop, True)
    )
    jump = random.choice(["return", "break", "continue"] if in_loop else ["return"])
    return random.choice(
        [
            f"if {b}:\n{block}\nelse:\n{other}",
            f"if {b}:\n    {jump}\n{plain[0]}",
            f"if {b}:\n    late = {a}\np = late",
            f"for o in neighbours:\n    q += o.v\n{turn}",
            f"for p in range({whole(random)} % 4):\n{turn}\nelse:\n{other}",
            f"n{depth} = 0\nwhile n{depth} < 3 and {b}:\n    n{depth} += 1\n{turn}",
            f"{plain[1]}\n{dedent(block)}",
        ]
    )


def drawn_cells(random, blank, case):
    wild = random.choice([0, 0, 0.1, 0.5])

    def number(extremes, ordinary):
        return random.choice(extremes if random.random() < wild else ordinary)

    cells = blank.copy()
    for cell in cells.ravel():
        cell.i, cell.j = (number(INTS, range(-4, 9)) for _ in range(2))
        for name in "uv":
            ordinary = [random.random(), random.uniform(-9, 9), random.randrange(999) / 200]
            cell[name] = number(FLOATS, ordinary) * number([1, -1], [1])
        cell.b = random.random() < 0.5
    cells.case[1, 1] = case
    return cells


def check_bodies(module_of, random, bodies, tries):
    """Each body is a branch of one method, since compiling is what takes the time."""
    branches = (f"if self.case == {n}:\n{indent(body, '    ')}" for n, body in enumerate(bodies))
    start = "p, q = self.i, self.v\n"
    module = module_of(
        start + "\n".join(branches), HELPERS, method="observe(self, neighbours, lab)"
    )
    model, finished, compared = module.Probes(), 0, 0
    with Grid(model, runner="compiled") as compiled, Grid(model, runner="tasks") as tasks:
        blank = tasks.cells
        for case, _ in itertools.product(range(len(bodies)), range(tries)):
            cells = drawn_cells(random, blank, case)

            def look(grid, cells=cells):
                grid.restore(0, cells)
                grid.put(0, 0, grid.cell(0, 0))

            expected = outcome(tasks, look)
            finished += expected.startswith("[")
            try:
                assert outcome(compiled, look) == expected, (bodies[case], cells.tolist())
            except CGPError as error:
                assert "cannot run compiled: at time 0" in str(error)
            else:
                compared += expected.startswith("[")
    assert compared > 0.8 * finished > 0  # handing every case to Python would prove nothing


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 12))]
)
def test_drawn_programs(seed, module_of):
    random, size = Random(seed), 6 if seed else 3  # compiling takes half a second for each body
    # The sign of -(0 * p) shows whether p is an int or a float.
    bodies = [f"r = {expression(random, 3)}\nself.u, self.v = r, -(0 * r)" for _ in range(2 * size)]
    bodies += [f"{statements(random, 2)}\nself.u += p - q" for _ in range(size)]
    check_bodies(module_of, random, bodies, 25)


@pytest.mark.slow
def test_each_operation(module_of):
    values = [f"{name}(self.u)" for name in OF_ONE] + [f"{n}(self.u, self.v)" for n in OF_TWO]
    values += [f"self.u {sign} self.v" for sign in ("//", "%", "**")]
    values += ["self.u ** 2", "pow(self.u, 3)", "round(self.u, 2)", "round(self.v, self.j % 9)"]
    values += ["sum(o.u for o in neighbours)", "sum(o.u if o.b else o.i for o in neighbours)"]
    values += ["self.i / self.j", "self.i < self.u", "self.i ** self.j if self.j < 70 else 0"]
    bodies = [f"self.v = {value}" for value in values]
    bodies += [f"self.i {sign}= self.j" for sign in ("//", "%", "*", "+", "-", ">>")]
    bodies += ["self.i <<= self.j % 70", "self.i = self.u", "self.b = self.j", "self.u = self.i"]
    check_bodies(module_of, Random(0), bodies, 30)


def test_last_digits_on_many_numbers(module_of):
    module = module_of(
        """
        x = lab.random() * 9 + lab.random() / 4e9
        self.u = x ** 2 + x ** 3 * 1e-3 - 2 ** x + x ** 0.5 - math.exp(x) * math.log(x)
        self.v = round((lab.y * lab.width + lab.x - 5000) / 1000, 2)
        """
    )
    assert both(module.Probes(width=100, height=100)).runner == "compiled"


# What once differed.


@pytest.mark.parametrize(
    ("body", "runner"),
    [
        ("self.u = round(self.u, 2)", "compiled"),
        ("self.u = abs(1 - 2 * self.u ** 3) * 0.999", "compiled"),
        ("x = 2**53 + 1 if self.b else 0.5\nself.i = x - 2**53", "compiled"),
        ("self.u = 2**53 + 1\nself.i = self.u - 2**53", "compiled"),
        ("self.i = 0.5\nself.i *= 4", "compiled"),
        ("self.u = 0.0 if lab.time % 2 else -0.0", "compiled"),
        ("n = 2**63 - 1\nn += self.b\nself.i = n - 2**62", "tasks"),
        ("n = 1\nfor _ in range(70):\n    n += n + self.b\nself.i = n % 9", "tasks"),
        ("self.u = math.hypot(self.u, self.v)", "tasks"),
        ("self.u = np.exp(-self.u)", "tasks"),
        ("self.i = 1\nself.b = self.i is True", "tasks"),
        ("self.b = isinstance(self.i + 0, float)", "tasks"),
        ("self.b = 2**53 + 1 == 2.0**53", "tasks"),
        ("self.b = math.inf - math.inf < 5 or math.exp(-math.inf) == 0", "tasks"),
        ("if lab.x > 5:\n    n = 1\nself.i = n", None),
        ("self.b = math.sqrt(-1.0) < 5", None),
        ("self.b = math.log(0) < 5", None),
        ("self.b = 1e200 ** 2 > 5", None),
        ("self.b = (-8) ** 0.5 > 5", None),
    ],
)
def test_cases_that_machine_arithmetic_gets_wrong(body, runner, module_of):
    grid = both(module_of(body).Probes(), steps=20 if runner else 1)
    assert grid.runner == runner if runner else grid.time == 0


def test_ordinary_code_stays_compiled(module_of):
    module = module_of(
        """
        total, richest, most = 0, neighbours[0], float("-inf")
        for n, other in enumerate(neighbours):
            total += other.u * lab.weights[n % 2]
            if other.u > most:
                richest, most = other, other.u
        self.u = clamp(total / len(neighbours) + lab.random() - self.LOSS, high=SETTINGS["top"])
        self.i = Stage.OLD if self.is_rich else Stage.YOUNG
        self.v = self.v + self.spend(richest.u) + max((o.v for o in neighbours if o.b), default=0)
        self.b = lab.mode == "slow" and len([o for o in neighbours if o.i in {0, 2}]) > 3
        super().observe(neighbours, lab)
        """,
        """
        SETTINGS = {"top": 1}

        class Stage(IntEnum):
            YOUNG = 0
            OLD = 1

        def clamp(x, low=0, *, high):
            return max(low, min(high, x))
        """,
        """
        LOSS = 0.3

        @property
        def is_rich(self):
            return self.u > 0.7

        def spend(self, amount):
            self.v -= amount
            return amount / 2
        """,
        "observe(self, neighbours, lab)",
    )
    assert both(module.Probes(width=6), steps=5).runner == "compiled"


def test_converters_run(module_of):
    module = module_of("self.w += 0.75", members="w: float = field(default=0, converter=round)")
    assert both(module.Probes(), steps=2).cell(0, 0).w == 2


@pytest.mark.parametrize(
    ("body", "outside"),
    [
        (
            "self.i = Settings.rate",
            """
            class Counting(type):
                rate = property(lambda cls: next(cls.calls) % 9)

            class Settings(metaclass=Counting):
                rate, calls = 1, iter(range(99))
            """,
        ),
        (
            "n = Stage.OLD\nn += 1\nself.i = n",
            """
            class Stage(IntEnum):
                OLD = 1

                def __iadd__(self, other):
                    return 7
            """,
        ),
        ("if lab.x > 5:\n    helper()", "class A:\n def f(): super().f()\nhelper = A.f"),
        ("self.i = int(sum((ONE, 0.1, 0.2)))", "ONE = IntEnum('Stage', 'ONE').ONE"),
    ],
    ids=["a metaclass's property", "an enum's own +=", "super with no self", "an enum in a sum"],
)
def test_what_only_looks_plain_is_not_compiled(body, outside, module_of):
    with Grid(module_of(body, outside).Probes()) as grid:
        grid.step()
        assert grid.runner == "tasks"


def test_a_parameter_may_end_in_an_underscore(module_of):
    module = module_of("self.u = lab.lambda_ + lab.key_")

    @module.frozen(kw_only=True)
    class Greek(module.Probes):
        lambda_: float = 0.5
        key_: float = 2.0

    grid = both(Greek())
    assert (grid.runner, grid.cell(0, 0).u) == ("compiled", 2.5)


# Nothing is stale.


def test_what_a_method_reads_may_change_between_steps(module_of):
    module = module_of(
        "self.u = RATE + config.RATE + self.RATE + RATES[0] + helper() + closure() + abs(-1)",
        """
        import types
        config = types.ModuleType("config")
        RATE = config.RATE = 1.0
        RATES = [1.0]

        def helper(default=1.0):
            return default

        def other(default=1.0):
            return 2 * default

        def enclosing(held):
            def closure():
                return held
            return closure

        closure = enclosing(1.0)

        def update(self, lab):
            self.u = -1.0
        """,
        "RATE = 1.0",
    )
    changes = [
        (module, "RATE", 2.0),
        (module.config, "RATE", 2.0),
        (module.Probe, "RATE", 2.0),
        (module, "RATES", [2.0]),
        (module.closure.__closure__[0], "cell_contents", 2.0),
        (module.helper, "__defaults__", (2.0,)),
        (module.helper, "__code__", module.other.__code__),
        (module, "abs", module.helper),
        (module.Probe, "update", module.update),
    ]
    grid, seen = Grid(module.Probes(), runner="compiled"), []
    for change in changes:
        grid.step()
        seen.append(grid.cell(0, 0).u)
        setattr(*change)
    grid.step()
    assert [*seen, grid.cell(0, 0).u] == [7, 8, 9, 10, 11, 12, 13, 15, 12, -1]


def test_a_helper_of_numbas_is_called_as_python_calls_it(module_of):
    module = module_of("self.i = helper()", "helper = numba.njit(lambda: 1)")
    assert both(module.Probes()).cell(0, 0).i == 1
    module.helper = module.numba.njit(lambda: 2)
    assert both(module.Probes()).cell(0, 0).i == 2


def test_a_file_that_is_edited_after_its_import(module_of, tmp_path):
    module = module_of("self.i += 100")
    path = tmp_path / f"{module.__name__}.py"
    path.write_text(path.read_text().replace("+= 100", "+= 2000"))
    grid = both(module.Probes())
    assert grid.cell(0, 0).i == 103 and "has changed" in grid.why_not_compiled
    grid = both(importlib.reload(module).Probes())
    assert (grid.cell(0, 0).i, grid.runner) == (2003, "compiled")


def test_the_disk_cache_follows_another_module(module_of, tmp_path, monkeypatch):
    monkeypatch.setenv("CGP_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "lab_rates.py").write_text("")
    module = module_of("self.i = lab_rates.RATE + lab_rates.bonus()", "import lab_rates")
    script = (
        f"import sys; sys.path.append({str(tmp_path)!r}); from {module.__name__} import *;"
        "from cgp.lab import Grid; grid = Grid(Probes(), runner='compiled'); grid.step();"
        "print(grid.cell(0, 0).i)"
    )
    for rate, bonus, compiles in [(1, 0, True), (20, 0, False), (20, 300, True)]:
        (tmp_path / "lab_rates.py").write_text(f"RATE = {rate}\ndef bonus(): return {bonus}")
        run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert run.stdout == f"{rate + bonus}\n", run.stderr
        assert ("Compiling" in run.stderr) == compiles


def test_numpy_scalars_keep_their_own_arithmetic(module_of):
    module = module_of("self.i = int((LIMIT > 0) + (LIMIT > 1))")
    module.LIMIT = np.float64(2)
    assert both(module.Probes()).cell(0, 0).i == 1
