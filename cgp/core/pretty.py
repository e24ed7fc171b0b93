"""The part of IPython's and Hypothesis's pretty printer that `_repr_pretty_` methods use."""

from typing import Protocol


class PrettyPrinter(Protocol):
    """Collects the text that is shown for a value."""

    def text(self, text: str, /) -> None:
        """Add to the text."""
