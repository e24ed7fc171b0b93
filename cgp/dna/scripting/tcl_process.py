"""The program that runs a script, in a process of its own. `tcl.py` is the other end.

The script runs in a safe interpreter, which has no files, programs or sockets. Its only ways out
are the commands that are named on this program's command line, which the parent carries out.

    from the parent                         to the parent
    ("attempt", Tcl's words)                ("done", whether it failed, its value, Tcl's trace)
    ("return", Tcl's code, a value, room)   ("call", a command's name, its words)
                                            ("tell", a command's name, its words)
                                            ("stopping?",)

The parent answers a call or a question with "return". Before that it may send attempts of its own,
as `source` does. A "tell" is a call that cannot fail and has no value, so it gets no answer.
*Room* is how many more declarations are sure to succeed; see `_Declarations`.
"""

import _tkinter
import os
import re
import signal
import sys

from cgp.support.channel import Message, channel_to_parent

_TRUSTED_SCRIPT = """
set system_encoding [encoding system]

# Makes the safe interpreter, `child`, in place of any earlier one.
proc start_afresh {} {
    if {[interp exists child]} {interp delete child}
    encoding system $::system_encoding  ;# it is shared, and older Tcls let a script set it
    interp create -safe child
    interp hide child interp
    # The usual `clock` loads locales and time zones, outside the sandbox.
    interp alias child clock {} only clock {seconds milliseconds microseconds clicks}
    interp alias child file {} only file {dirname extension join rootname split tail}
    foreach name $::commands {interp alias child $name {} call $name}
    interp limit child time -command {if {![lindex [ask stopping?] 1]} renew}
    return
}

# A Python exception would arrive with no message, so Python returns a code and a value.
proc call {args} {
    if {[catch {ask call {*}$args} reply]} {error {not enough memory to pass on the command}}
    lassign $reply code value
    return -code $code $value
}
proc only {command allowed args} {
    if {[lindex $args 0] ni $allowed} {
        error "A script has only these forms of '$command': [join $allowed {, }]."
    }
    $command {*}$args
}

# A script that is past its time limit cannot catch that, so not renewing the limit stops it.
proc renew {} {
    set due [expr {[clock milliseconds] + 50}]
    interp limit child time -seconds [expr {$due / 1000}] -milliseconds [expr {$due % 1000}]
}

proc attempt {args} {
    renew
    set code [catch $args value options]
    if {$code in {3 4}} {  ;# the codes of break and continue
        return [list 1 {'break' or 'continue' is outside a loop} {}]
    }
    list [expr {$code == 1}] $value [expr {$code == 1 ? [dict get $options -errorinfo] : ""}]
}
"""


_POSITION = re.compile(" ".join([r"(-?[0-9]{1,15})"] * 3))


class _Declarations:
    """Knows which uses of `cell` are sure to succeed, so that a script need not wait for each.

    Waiting would take twice as long as the command. One is sure if the parent has accepted its type
    and ruleset with no other command since, there is room, and its position is on the lattice.
    """

    def __init__(self) -> None:
        self._accepted: set[tuple[str, ...]] = set()  # each a type and a ruleset
        self._room = 0

    def note(self, words: tuple[str, ...], room: int) -> None:
        """The parent has answered a command. Only an accepted declaration comes with room."""
        self._room = room
        if room:
            _cell, _position, *type_and_ruleset = words
            self._accepted.add(tuple(type_and_ruleset))
        else:
            self._accepted.clear()

    def take(self, words: tuple[str, ...]) -> bool:
        """Whether a command is sure to succeed. If so, it has used up room."""
        if not (self._room and len(words) > 2):
            return False
        command, place, *type_and_ruleset = words
        if command != "cell" or tuple(type_and_ruleset) not in self._accepted:
            return False
        if not (position := _POSITION.fullmatch(place)):
            return False
        x, y, z = map(int, position.groups())
        is_valid = (x + y) % 2 == 0 and y % 3 == z % 2  # `lattice` would take too long to import
        if is_valid:
            self._room -= 1
        return is_valid


def serve(most_bytes: int, commands: list[str]) -> None:
    """Carry out the parent's attempts until it kills this process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows sends Ctrl-C to the helper as well
    parent = channel_to_parent()
    _limit_memory(most_bytes)
    # As tkinter.Tcl(), which would also run the user's ~/.Tk.py. Values come as strings.
    tcl = _tkinter.create(None, "cgp", "Tk", False, False, False)

    declarations = _Declarations()

    def obey_until_return() -> Message:
        """Carry out attempts until the parent sends "return", and return what came with that."""
        while (message := parent.receive())[0] == "attempt":
            declarations.note((), room=0)
            answer = tcl.call("attempt", *message[1:])
            # `splitlist` would refuse a value that holds the character 0.
            parent.send("done", *(tcl.call("lindex", answer, n) for n in range(3)))
        return message[1:]

    def ask(kind: str, *words: str) -> Message:
        """Pass a call or a question from Tcl to the parent. Return Tcl's code, and a value."""
        try:
            if declarations.take(words):
                parent.send("tell", *words)
                return "ok", ""
            parent.send(kind, *words)
            code, value, room = obey_until_return()
        except Exception as error:  # the two ends are out of step, so the script must not go on
            print(repr(error), file=sys.stderr, flush=True)
            os._exit(1)
        declarations.note(words, room)
        return code, value

    tcl.createcommand("ask", ask)
    tcl.eval(_TRUSTED_SCRIPT)
    tcl.call("set", "commands", tuple(commands))
    tcl.call("start_afresh")
    os.chdir(os.sep)  # a process that is kept must not keep the user's folder in use
    obey_until_return()


def _limit_memory(most_bytes: int) -> None:
    """Tcl aborts when it is refused memory. That ends only this process, and leaves no core."""
    if sys.platform == "linux":  # other systems do not enforce such a limit
        import resource

        for limit, most in ((resource.RLIMIT_DATA, most_bytes), (resource.RLIMIT_CORE, 0)):
            present, _ = resource.getrlimit(limit)
            if present == resource.RLIM_INFINITY or present > most:
                resource.setrlimit(limit, (most, most))


if __name__ == "__main__":
    serve(int(sys.argv[1]), sys.argv[2:])
