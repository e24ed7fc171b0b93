"""The engines by name. Each is imported only when it is asked for."""

from collections.abc import Callable, Mapping
from importlib import import_module
from inspect import isabstract, isfunction, signature
from typing import Any

from attrs import field, frozen

from cgp.core.pattern import Pattern
from cgp.engines.base import Engine, check_runnable
from cgp.support.errors import EngineError, suggestion
from cgp.support.loading import load_object
from cgp.support.options import check_options, options_of
from cgp.support.text import quoted

ENGINES = {
    "cells": "cells:Cells",
    "tiles": "tiles:Tiles",
    "packed": "compiled.packed:Packed",
    "hashlife": "compiled.hashlife:Hashlife",
    "regions": "regions.engine:Regions",
    "auto": "auto:Auto",
    "board": "board:Board",
    "store": "comonad:StoreEngine",
    "set": "sets:SetEngine",
}

EngineName = str | type[Engine]


@frozen
class Choice:
    """An engine and its options, both checked."""

    name: str
    kind: Any  # a blocking `Engine`, or a layout of tasks such as `Cells`
    options: Mapping[str, Any] = field(factory=dict)
    trace: Callable[[Any], object] | None = None

    @property
    def has_tasks(self) -> bool:
        """Whether it runs on the network runtime."""
        return hasattr(self.kind, "procedure_at")

    @property
    def option_names(self) -> list[str]:
        """The options that it takes."""
        if not self.has_tasks:
            return options_of(self.kind)
        from cgp.network.settings import Settings

        return options_of(self.kind, Settings)

    def check(self, pattern: Pattern) -> None:
        """Refuse a pattern that this engine cannot run, and name an engine that can."""
        check_runnable(pattern)
        if objection := self.kind.objection(pattern):
            able = [repr(name) for name in ENGINES if not choose(name).kind.objection(pattern)]
            raise EngineError(
                f"The '{self.name}' engine cannot run {pattern.rulestring}: {objection}."
                f" These can: {', '.join(able)}."
            )

    def start(self, pattern: Pattern) -> Engine:
        """A blocking engine for the pattern."""
        self.check(pattern)
        if self.has_tasks:
            from cgp.engines.blocking import BlockingWorld

            return BlockingWorld(pattern, self)
        engine: Engine = self.kind(pattern, **self.options)
        return engine


def choose(engine: EngineName, **options: Any) -> Choice:
    """Look up an engine: a name, "file.py:Class", or a class. Options that are None are unset."""
    options = {name: value for name, value in options.items() if value is not None}
    if not isinstance(engine, str):
        choice = Choice(getattr(engine, "__name__", repr(engine)), engine, options)
    elif engine == "tiles" and options.get("level") == 0:
        del options["level"]
        choice = Choice(engine, choose("cells").kind, options)
    elif engine in ENGINES:
        module, name = ENGINES[engine].split(":")
        choice = Choice(engine, getattr(import_module(f"cgp.engines.{module}"), name), options)
    elif ":" in engine:
        choice = Choice(engine, load_object(engine), options)
    else:
        raise EngineError(
            f"Unknown engine {quoted(engine)}.{suggestion(engine, ENGINES)}"
            f" The engines are {', '.join(ENGINES)}, or your own as file.py:Class."
        )
    is_blocking = isinstance(choice.kind, type) and issubclass(choice.kind, Engine)
    if not (choice.has_tasks or (is_blocking and not isabstract(choice.kind))):
        raise EngineError(
            f"{choice.name} is not an engine: that is a subclass of cgp.Engine with the methods"
            " `advance` and `snapshot`."
        )
    if isfunction(choice.kind.objection) and len(signature(choice.kind.objection).parameters) > 1:
        raise EngineError(f"{choice.name}.objection must be a @classmethod.")
    if options:
        check_options(options, choice.option_names, f"The '{choice.name}' engine")
    return choice
