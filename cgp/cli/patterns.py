"""`cgp patterns`."""

from cgp.cli import options
from cgp.formats.builtin import BUILT_IN


def patterns(*, as_json: options.Json = False) -> None:
    """List the built-in patterns."""
    options.print_fields(
        {name: description for name, (description, _) in BUILT_IN.items()}, as_json
    )
