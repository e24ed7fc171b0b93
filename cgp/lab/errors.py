"""The ways in which running a model can fail, and how a failure is shown to its author."""

import reprlib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cgp.support.errors import CGPError

ONLY_ITS_OWN_CELL = "a method changes only its own cell's fields"

_LAB_FOLDER = Path(__file__).parent
_NETWORK_FOLDER = _LAB_FOLDER.parent / "network"


class ModelError(CGPError):
    """A model's own code has failed. The message says where, and has the model's traceback."""


class NotCompilable(Exception):
    """A model uses something that the compiler does not translate, so it has to run as tasks.

    The message is a clause that says what. `Grid` catches this, and users never see it.
    """


class Inexact(Exception):
    """Compiled code has met a case in which it cannot be sure of giving Python's result.

    The message is a clause that says which. `Grid` catches this, and runs the phase as tasks.
    """


def unused_result(result: object, method: str) -> TypeError:
    """Return the error for a method that is called for its effect, and has returned something."""
    return TypeError(
        f"`{method}` returned {reprlib.repr(result)}, which nothing would use. It should set"
        " the cell's fields, as in `self.alive = True`, and return nothing."
    )


def blame(error: BaseException, where: str) -> ModelError:
    """Return the `ModelError` for an error that a model's code raised.

    It shows the model's own frames, and not those of the runner that called it. `where` completes
    the sentence "The model failed ...".
    """
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not _is_ours(Path(frame.filename))
    ]
    lines = traceback.format_list(frames) + traceback.format_exception_only(error)
    return ModelError(f"The model failed {where}:\n{''.join(lines).rstrip()}")


def _is_ours(file: Path) -> bool:
    # The built-in models, one folder down, are shown like anyone's.
    return file.parent == _LAB_FOLDER or file.is_relative_to(_NETWORK_FOLDER)


@contextmanager
def blaming_the_model(where: str) -> Iterator[None]:
    """Turn any error in the block into a `ModelError`. `where` completes "The model failed ..."."""
    try:
        yield
    except Exception as error:
        raise blame(error, where) from None
