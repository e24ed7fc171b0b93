"""The question that stands before every file that the viewer writes."""

from pathlib import Path

from cgp.support.errors import CGPError
from cgp.support.outputs import Kind, Output, check_outputs, objection_to_replacing
from cgp.support.text import quoted
from cgp.view.scene import Shell


async def ask_for_new_file(shell: Shell, question: str, default: str, *kinds: Kind) -> Path | None:
    """Ask for a path to write one of these kinds of content to; the extension chooses which.

    If a file is there, the user is told whether it holds something else, and must agree to
    replace it. Returns None if they do not, or if they give no path.

    Raises:
        CGPError: The path cannot be written, or its extension promises something else.
    """
    answer = await shell.ask(question, default)
    if not answer:
        return None
    try:
        path = Path(answer).expanduser()
        kind = next((each for each in kinds if path.suffix.lower() in each.extensions), kinds[0])
        check_outputs(Output(path, kind), force=True)  # the question below stands in for --force
    except (RuntimeError, OSError) as error:  # "~" before an unknown user, or too long a name
        reason = error.strerror if isinstance(error, OSError) else error
        raise CGPError(f"Cannot write {quoted(answer)}: {reason}") from None
    if not path.exists():
        return path
    warning = objection_to_replacing(path, kind) or ""
    return path if await shell.confirm(f"{warning} Replace {path}?".lstrip()) else None
