"""The article's commands. Each takes Tcl's words, and its docstring is its usage."""

import sys
from collections.abc import Callable
from inspect import signature
from itertools import chain
from math import inf
from typing import Any

import numpy as np

from cgp.dna.lattice import CellTable, Position, checked, latest
from cgp.dna.rules import SPACE, Rule, conditions_in
from cgp.dna.scripting.tcl import Sandbox
from cgp.dna.scripting.words import split_list
from cgp.dna.viewpoint import DEFAULT_ZOOM
from cgp.dna.world import World
from cgp.support.errors import CGPError, LimitError, suggestion, whole_number
from cgp.support.text import quoted

_LONGEST_COMMAND = 1 << 24  # in characters; the words become objects, which take far more room


class UsageError(CGPError):
    """A command was given the wrong words."""


class Commands:
    """Each public method is a command.

    Attributes:
        watched: Whether a viewer is there. If so, `simulate` leaves the running to it.
        running: Whether `simulate` has asked the viewer to run.
        tags: For a command, the script to run after it.
    """

    def __init__(self, world: World, tcl: Sandbox, watched: bool) -> None:
        self.watched, self.running = watched, False
        self.tags: dict[str, str] = {}
        self._world, self._tcl = world, tcl
        self._verbosity = 0
        self._firing: set[str] = set()

    def _fire(self, name: str) -> None:
        if self.tags.get(name) and name not in self._firing:
            self._firing.add(name)
            try:
                self._tcl.evaluate(self.tags[name])
            finally:
                self._firing.remove(name)

    # Time.

    def step(self) -> None:
        """step"""
        world, before = self._world, self._world.changes
        world.step()
        if self._verbosity == 1:
            figures = f"{world.changes - before:,} changes, {world.population:,} cells"
            print(f"generation {world.generation:,}: {figures}", file=sys.stderr)

    def multistep(self) -> None:
        """multistep"""
        world = self._world
        last = world.generation + world.view.rate
        while world.generation < last and world.view.rate:
            self._tcl.check()
            if self.tags.get("step") or self._verbosity == 1:
                self.step()
                self._fire("step")
            else:
                world.advance(last - world.generation)

    def simulate(self) -> None:
        """simulate"""
        self.running = self.watched
        while not self.watched and self._world.view.rate and not self._world.settled:
            self.multistep()
            self._fire("multistep")

    def rate(self, steps: str | None = None) -> int | None:
        """rate ?steps?"""
        if steps is None:
            return self._world.view.rate
        self._world.view.rate = _number(steps)
        return None

    def generation(self, number: str | None = None) -> int | None:
        """generation ?number?"""
        if number is None:
            return self._world.generation
        self._world.generation = whole_number(_number(number), "The generation", 0)
        return None

    # Cells.

    def init(self, what: str | None = None) -> None:
        """init ?space?"""
        if what not in (None, SPACE):
            raise UsageError
        self._world.clear(rules_too=what is None)

    def cell(self, place: str | None = None, type: str | None = None, ruleset: str = "") -> Any:
        """cell ?{x y z}? ?type ruleset?"""
        if place is None:
            return _positions(latest(self._world.rows()))
        if type is None:
            return tuple(self._world.cell(self._position(place)) or ())
        if not ruleset and type != SPACE:
            raise UsageError
        return self._world.declare(self._position(place), type, ruleset)

    def pending(self, place: str | None = None) -> Any:
        """pending ?{x y z}?"""
        if place is None:
            return _positions(self._world.pending_rows())
        return tuple(self._world.pending_at(self._position(place)) or ())

    def fill(self, type: str, ruleset: str, coordinates: str) -> None:
        """fill type ruleset {x y z x y z ...}"""
        most = self._world.max_cells
        words = coordinates.replace("{", " ").replace("}", " ").split(maxsplit=3 * most)
        if len(words) > 3 * most:
            raise LimitError(f"That is more than {most:,} cells, which is the limit.")
        try:
            places = np.array(words, np.int64).reshape(-1, 3)
        except (ValueError, OverflowError):
            raise UsageError from None
        self._world.put(places, type, ruleset)

    def scores(self) -> Any:
        """scores"""
        return tuple(chain(*self._world.scores().items()))

    def _position(self, place: str) -> Position:
        words = split_list(place)
        if len(words) != 3:
            raise CGPError(f"A position is three numbers, as in {{0 0 0}}, not {quoted(place)}.")
        return checked([_number(word) for word in words])

    # Types and rules.

    def type(self, name: str | None = None, colour: str | None = None) -> Any:
        """type ?name? ?{r g b a}?"""
        book = self._world.book
        if name is None:
            return tuple(book.types)
        if colour is None:
            return book.colour(name)
        parts = split_list(colour)
        return book.add_type(name, parts[0] if len(parts) == 1 else [*map(_number, parts)])

    def rule(self, *words: str) -> Any:
        """rule
        rule list name ?type?
        rule add name
        rule add name type ?index? {result {type operator number ...} ...}
        rule insert|replace name type index {result {type operator number ...} ...}"""
        book = self._world.book
        match words:
            case []:
                return tuple(book.rulesets)
            case ["list", name]:
                return tuple(book.ruleset(name))
            case ["list", name, subject]:
                rules = book.rules(name, subject)
                return tuple(chain(*((result, tuple(chain(*tests))) for result, tests in rules)))
            case ["add", name]:
                return book.add_ruleset(name)
            case ["add", name, subject, listed]:
                return book.add(name, subject, self._rules(listed))
            case ["add", name, subject, index, listed]:
                return book.add(name, subject, self._rules(listed), after=_number(index))
            case ["insert", name, subject, index, listed]:
                return book.insert(name, subject, _number(index), self._rules(listed))
            case ["replace", name, subject, index, listed]:
                return book.replace(name, subject, _number(index), self._rules(listed))
        raise UsageError

    def _rules(self, listed: str) -> list[Rule]:
        items, types = split_list(listed), self._world.book.types
        if len(items) % 2:
            raise CGPError(
                f"{quoted(listed)} is not a list of rules. Each is a result and then its"
                " conditions, as in {Y {X > 1 X < 4}}."
            )
        pairs = zip(items[::2], items[1::2], strict=True)
        return [Rule(to, conditions_in(split_list(tests), types)) for to, tests in pairs]

    # The picture.

    def redraw(self) -> None:
        """redraw"""
        if self._verbosity == 2:
            print(f"redraw: {self._world.population:,} cells, {self._world.view}", file=sys.stderr)

    def zplane(self, setting: str | None = None) -> Any:
        """zplane ?on|off|layer?"""
        view = self._world.view
        if setting is None:
            return view.layer if view.cut else "off"
        if setting not in ("on", "off"):
            view.layer = _number(setting)
        view.cut = setting != "off"
        return None

    def view(self, *words: str) -> Any:
        """view ?ax ay?"""
        if not words:
            return tuple(map(_plain, self._world.view.angles))
        angles = split_list(" ".join(words))
        if len(angles) != 2:
            raise UsageError
        self._world.view.angles = _number(angles[0]), _number(angles[1])
        return None

    def zoom(self, factor: str | None = None) -> Any:
        """zoom ?factor|fit?"""
        view = self._world.view
        if factor is None:
            return _plain(view.zoom or DEFAULT_ZOOM)
        view.zoom = None if factor == "fit" else _number(factor)
        return None

    def colourby(self, what: str) -> None:
        """colourby type|ruleset"""
        if what not in ("type", "ruleset"):
            raise UsageError
        self._world.view.by_ruleset = what == "ruleset"

    # The interpreter.

    def verbose(self, level: str | None = None) -> int | None:
        """verbose ?0|1|2?"""
        if level is None:
            return self._verbosity
        if level not in ("0", "1", "2"):
            raise UsageError
        self._verbosity = int(level)
        return None

    def tag(self, command: str, script: str | None = None) -> str | None:
        """tag command ?script?"""
        if command not in NAMES:
            raise CGPError(f"There is no command {quoted(command)}.{suggestion(command, NAMES)}")
        if script is None:
            return self.tags.get(command, "")
        if command == "quit":
            raise CGPError("Nothing runs after 'quit', so it cannot be tagged.")
        self.tags[command] = script
        return None


NAMES = [*(name for name in vars(Commands) if name[0] != "_"), "save", "source", "quit"]


def as_command(name: str, method: Callable[..., Any], commands: Commands) -> Callable[..., Any]:
    """A method that tells its usage when it is misused, and then runs its tag."""
    parameters = signature(method).parameters.values()
    single = [each for each in parameters if each.kind is not each.VAR_POSITIONAL]
    least = sum(each.default is each.empty for each in single)
    most = len(single) if len(single) == len(parameters) else inf

    def command(*words: str) -> Any:
        if sum(map(len, words)) > _LONGEST_COMMAND and name not in ("fill", "puts"):
            raise LimitError(f"'{name}' takes at most {_LONGEST_COMMAND:,} characters.")
        try:
            if not least <= len(words) <= most:
                raise UsageError
            value = method(*words)
        except UsageError:
            forms = " or ".join(f"'{form.strip()}'" for form in str(method.__doc__).splitlines())
            typed = " ".join(f"{{{word}}}" if " " in word else word for word in (name, *words))
            raise CGPError(f"{quoted(typed)} should be {forms}.") from None
        commands._fire(name)
        return value

    return command


def _number(word: str) -> Any:
    for kind in (int, float):
        try:
            return kind(word)
        except ValueError:
            continue
    raise CGPError(f"{quoted(word)} is not a number.")


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else number


def _positions(rows: CellTable) -> str:
    return ("{%d %d %d} " * len(rows) % tuple(rows[:, :3].ravel().tolist())).rstrip()
