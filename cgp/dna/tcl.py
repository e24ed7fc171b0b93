"""Real Tcl, confined: a safe interpreter whose only ways out are the functions that it is given.

Tcl must be made, used and deleted on one thread, so each sandbox has its own. That also leaves
the caller's thread free to hear Ctrl-C.
"""

import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from cgp.support.errors import CGPError, ScriptError
from cgp.support.files import read_text

_DEEPEST = 50

_PARENT = """
interp create -safe child
interp hide child interp
interp alias child clock {}  ;# the usual one loads locales and time zones here, in the parent

# A Python exception would arrive with no message, so Python returns a code and a value.
proc call {args} {
    lassign [python {*}$args] code value
    return -code $code $value
}
proc only {command allowed args} {
    if {[lindex $args 0] ni $allowed} {
        error "A script has only these forms of '$command': [join $allowed {, }]."
    }
    $command {*}$args
}
interp alias child clock {} only clock {seconds milliseconds microseconds clicks}
interp alias child file {} only file {dirname extension join rootname split tail}

# A script that is past its time limit cannot catch that, so not renewing the limit stops it.
proc renew {} {
    set due [expr {[clock milliseconds] + 50}]
    interp limit child time -seconds [expr {$due / 1000}] -milliseconds [expr {$due % 1000}]
}
interp limit child time -command {if {![stopping]} renew}
proc attempt {args} {
    if {![stopping]} renew
    set code [catch $args value options]
    if {$code in {3 4}} {
        return [list 1 {'break' or 'continue' is outside a loop} {}]
    }
    list [expr {$code == 1}] $value [expr {$code == 1 ? [dict get $options -errorinfo] : ""}]
}
"""


class Stopped(CGPError):
    """The script was told to stop."""


class Sandbox:
    """`commands` take strings, and return strings, numbers or tuples of them."""

    def __init__(self, commands: Mapping[str, Callable[..., Any]]) -> None:
        self.files: list[Path] = []  # those being sourced, the innermost last
        self._commands = commands
        self._worker = ThreadPoolExecutor(1, "cgp-tcl")
        self._own = threading.local()  # so that no other thread ever frees the interpreter
        self._stopping = False
        self._failure: Exception | None = None

    def run(self, job: Callable[[], str]) -> str:
        """Do a job on Tcl's thread. Ctrl-C stops it, and is raised once it has stopped."""
        self._stopping = False
        future = self._worker.submit(job)
        try:
            return future.result()
        except KeyboardInterrupt:
            self.stop()
            wait([future])
            raise

    def stop(self) -> None:
        """Make the running script raise Stopped. Any thread may call this."""
        self._stopping = True

    def check(self) -> None:
        """For long commands to call now and then."""
        if self._stopping:
            raise Stopped("The script was stopped.")

    def close(self) -> None:
        """Stop the script, and end the thread."""
        self.stop()
        self._worker.submit(self._delete).result()
        self._worker.shutdown()

    # The rest is for Tcl's thread.

    def evaluate(self, script: str) -> str:
        """Run some commands, and return the last one's value."""
        return self._attempt(None, "interp", "eval", "child", script)

    def source(self, path: Path) -> str:
        """Run a file. An error names it, and the line."""
        if len(self.files) >= _DEEPEST:
            raise CGPError(f"Scripts are sourced {_DEEPEST} deep. Does one source itself?")
        self.files.append(path)
        try:
            hidden = ("interp", "invokehidden", "child", "source", "-encoding", "utf-8")
            return self._attempt(path, *hidden, str(path))
        finally:
            self.files.pop()

    def split(self, text: str) -> tuple[str, ...]:
        """The items of a Tcl list."""
        import tkinter

        try:
            return tuple(self._tcl.splitlist(text))
        except tkinter.TclError as error:
            raise CGPError(f"A list is malformed: {error}.") from None

    @property
    def _tcl(self) -> Any:
        if not hasattr(self._own, "tcl"):
            tcl = _new_interpreter()
            tcl.createcommand("python", self._dispatch)
            tcl.createcommand("stopping", lambda: self._stopping)
            tcl.eval(_PARENT)
            for name in self._commands:
                tcl.call("interp", "alias", "child", name, "", "call", name)
            self._own.tcl = tcl
        return self._own.tcl

    def _delete(self) -> None:
        if tcl := vars(self._own).pop("tcl", None):
            tcl.eval("interp delete child; rename python {}; rename stopping {}")

    def _dispatch(self, name: str, *words: str) -> tuple[str, Any]:
        try:
            self.check()
            value = self._commands[name](*words)
        except Exception as error:
            self._failure = error.with_traceback(None) if isinstance(error, CGPError) else error
            return "error", str(error)
        return "ok", "" if value is None else value

    def _attempt(self, path: Path | None, *words: str) -> str:
        failed, value, trace = self.split(self._tcl.call("attempt", *words))
        self.check()
        if failed == "0":
            return value
        # A command's own exception keeps its class, unless the script caught it and raised another.
        failure = self._failure if str(self._failure) == value else None
        if failure and not isinstance(failure, CGPError):
            raise failure
        failure = failure or ScriptError(value)
        if path and not hasattr(failure, "file"):
            failure = type(failure)(f"{path.name}{_line_in(trace, path)}: {value}")
            vars(failure)["file"] = path
        raise failure


def _new_interpreter() -> Any:
    try:
        import _tkinter
        import tkinter
    except ImportError:
        raise CGPError(
            "Scripts need Tcl, which this Python lacks. Install it with 'apt install python3-tk',"
            " 'dnf install python3-tkinter' or 'brew install python-tk'. Python from python.org,"
            " conda or uv has it. The Python API, cgp.dna.World, works without it."
        ) from None
    try:  # as tkinter.Tcl(), which would also run the user's ~/.Tk.py; values come as strings
        return _tkinter.create(None, "cgp", "Tk", False, False, False)
    except tkinter.TclError as error:
        raise CGPError(f"Tcl cannot start. Is its library installed? {error}") from None


def _line_in(trace: str, path: Path) -> str:
    """Tcl's trace counts the lines of each body from its own start, the innermost first."""
    line, within = 1, ""
    for what, number in re.findall(r"^    \((.*) line (\d+)\)$", trace, re.MULTILINE):
        line += int(number) - 1
        if what.startswith("file "):
            break
        if what.startswith(("procedure ", "lambda ")):
            line, within = 1, within or f" (line {line} of {what[:60]})"
    else:
        return ""
    # A body may start below its command, so look on from there for the words that failed.
    words = re.search(r'^"(.{1,40}?)(?:\.\.\.|"$|$)', trace, re.MULTILINE)
    if words and not within:
        lines = read_text(path).splitlines()[line - 1 :]
        line += next((n for n, text in enumerate(lines) if words[1].strip() in text), 0)
    return f", line {line}{within}"
