"""The forms that each command takes, as `help` and errors show them, and the check for them."""

from collections.abc import Callable
from inspect import signature
from math import inf

from cgp.dna.scripting.tcl import Command, Value
from cgp.support.errors import CGPError, LimitError
from cgp.support.text import quoted

_RULES = "{result {type operator number ...} ...}"

# As in Tcl's own manual, ?word? may be left out.
_OF_DNA = {
    "step": ["step"],
    "multistep": ["multistep"],
    "simulate": ["simulate"],
    "rate": ["rate ?steps?"],
    "generation": ["generation ?number?"],
    "init": ["init ?space?"],
    "cell": ["cell ?{x y z}? ?type ruleset?"],
    "pending": ["pending ?{x y z}?"],
    "fill": ["fill type ruleset {x y z x y z ...}"],
    "scores": ["scores"],
    "type": ["type ?name? ?{r g b a}?"],
    "rule": [
        "rule",
        "rule list name ?type?",
        "rule add name",
        f"rule add name type ?index? {_RULES}",
        f"rule insert|replace name type index {_RULES}",
    ],
    "redraw": ["redraw"],
    "zplane": ["zplane ?on|off|layer?"],
    "view": ["view ?ax ay?"],
    "zoom": ["zoom ?factor|fit?"],
    "colourby": ["colourby type|ruleset"],
    "verbose": ["verbose ?0|1|2?"],
    "tag": ["tag command ?script?"],
    "save": ["save file"],
    "source": ["source file"],
    "quit": ["quit"],
}
_OF_TCL = {
    "puts": ["puts ?-nonewline? ?stdout|stderr? text"],
    "flush": ["flush stdout|stderr"],
    "exit": ["exit ?status?"],
    "help": ["help ?command?"],
    "unknown": ["unknown command"],
}
FORMS = _OF_DNA | _OF_TCL
DNA_COMMANDS = list(_OF_DNA)  # those that `help` lists, and that `tag` takes

_LONGEST_COMMAND = 1 << 24  # in characters; the words become objects, which take far more room
_TAKE_ANY_LENGTH = ("fill", "puts")  # they have limits of their own


class UsageError(CGPError):
    """A command was given the wrong words. `as_command` turns this into a message."""


def as_command(name: str, method: Command, afterwards: Callable[[str], None]) -> Command:
    """Return a method as a command, which shows its forms when it is given the wrong words.

    Args:
        afterwards: Is called with the name, each time that the command has succeeded.
    """
    parameters = signature(method).parameters.values()
    single = [each for each in parameters if each.kind is not each.VAR_POSITIONAL]
    fewest_words = sum(each.default is each.empty for each in single)
    most_words = len(single) if len(single) == len(parameters) else inf

    def command(*words: str) -> Value:
        if sum(map(len, words)) > _LONGEST_COMMAND and name not in _TAKE_ANY_LENGTH:
            raise LimitError(f"'{name}' takes at most {_LONGEST_COMMAND:,} characters.")
        try:
            if not fewest_words <= len(words) <= most_words:
                raise UsageError
            value = method(*words)
        except UsageError:
            forms = " or ".join(f"'{form}'" for form in FORMS[name])
            typed = " ".join(f"{{{word}}}" if " " in word else word for word in (name, *words))
            raise CGPError(f"{quoted(typed)} should be {forms}.") from None
        afterwards(name)
        return value

    return command
