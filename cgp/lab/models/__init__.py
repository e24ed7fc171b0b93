"""The built-in models. Each is short enough to read as an example."""

from importlib import import_module

from cgp.lab.model import Model
from cgp.support.errors import CGPError, suggestion
from cgp.support.loading import load_object
from cgp.support.text import quoted

MODELS = ("axelrod", "conway", "dilemma", "epstein", "forest", "schelling")


def model_named(name: str) -> type[Model]:
    """Return the class of a built-in model, given its name, or of a user's, given "file.py:Class".

    Raises:
        CGPError: There is no such model, the file cannot be run, or the class is not a `Model`.
    """
    if name.lower() in MODELS:
        found = getattr(import_module(f"cgp.lab.models.{name.lower()}"), name.capitalize())
    elif ":" in name:
        found = load_object(name)
    else:
        raise CGPError(
            f"Unknown model {quoted(name)}.{suggestion(name, MODELS)} Give file.py:Class, or one"
            f" of {', '.join(MODELS)}."
        )
    if not (isinstance(found, type) and issubclass(found, Model)):
        raise CGPError(f"{name} is not a subclass of cgp.lab.Model.")
    return found
