"""Tcl's process is kept for the next script, which must not be able to tell."""

import os
import subprocess
import sys

import pytest

import cgp
from cgp import dna
from cgp.dna.scripting import spare, tcl

STATE = """list [lsort [info commands]] [lsort [info globals]] [namespace children] [after info] \
    [apply {{} {catch {encoding system} name; set name}}] [expr {1 / 3.0}]"""
MESS = """
    set x 1; proc p {} {}; namespace eval n {}; after 1 step; rename llength {}
    catch {encoding system ascii}; catch {set tcl_precision 3}
    trace add variable x unset {apply {args {type X red}}}
    rename step {}
"""


def run(script):
    """Return a script's value, its world, and the process that ran it."""
    with dna.Interpreter(dna.World()) as interpreter:
        return interpreter.evaluate(script), interpreter.world, interpreter._tcl._process


@pytest.fixture(autouse=True)
def however_slow_the_machine(monkeypatch):
    monkeypatch.setattr(tcl, "_MOST_SECONDS_TO_REUSE", 60)
    monkeypatch.setattr(spare, "_SECONDS_TO_START_AFRESH", 60)
    spare._close_spares()


def test_a_kept_process_is_as_good_as_new():
    new, _, first = run(STATE)
    run(MESS)
    kept, world, last = run(STATE)
    assert last is first and kept == new and not world.book.types


def test_two_open_interpreters_share_nothing():
    run("")
    with dna.Interpreter(dna.World()) as one, dna.Interpreter(dna.World()) as two:
        one.evaluate("set x 1")
        with pytest.raises(cgp.CGPError, match="no such variable"):
            two.evaluate("set x")
        assert one.evaluate("set x") == "1"


def test_a_kept_process_that_has_died_is_replaced():
    *_, first = run("")
    first.last_words()
    value, _, second = run("expr 6 * 7")
    assert value == "42" and second is not first


def test_a_process_that_has_worked_long_is_ended(monkeypatch):
    monkeypatch.setattr(tcl, "_MOST_SECONDS_TO_REUSE", 0)
    *_, process = run("")
    assert not process.is_running()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
@pytest.mark.slow
def test_a_fork_leaves_the_kept_process_alone():
    program = """if True:
        import os, sys
        from cgp import dna
        from cgp.dna.scripting import spare
        dna.load("snowflake")
        [kept] = spare._spares
        if not os.fork():
            sys.exit(not dna.load("hexagon").book.types or spare._spares == [kept])
        assert os.wait()[1] == 0 and kept.is_running()
        assert dna.load("hexagon").book.types
    """
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)
