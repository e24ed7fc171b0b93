"""DNA's Tcl, its command and its viewer."""

import json
import signal
import subprocess
import sys
import threading
from io import StringIO
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp
from cgp import dna
from cgp.dna.viewer.scene import DnaScene
from cgp.view.app import dialogs
from tests.cli.test_cli import CGP
from tests.dna.worlds import books, starts, world_of
from tests.helpers.viewer import in_asyncio, watching

SET_UP = "type X {1 0 0 1}; type Y {0 0 1 0.5}; rule add r"


@pytest.fixture
def tcl(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    with dna.Interpreter(dna.World(), StringIO()) as interpreter:
        interpreter.evaluate(SET_UP)
        yield interpreter


@pytest.mark.parametrize(
    ("script", "value"),
    [
        ("type", "space X Y"),
        ("type Y", "0.0 0.0 1.0 0.5"),
        ("cell {0 0 0} X r; list [cell] [pending] [pending {0 0 0}]", "{} {{0 0 0}} {X r}"),
        ("cell {0 0 0} X r; step; list [cell] [cell {0 0 0}] [cell {2 0 0}]", "{{0 0 0}} {X r} {}"),
        ("rule add r X {space {}}; cell {0 0 0} X r; step; pending {0 0 0}", "space {}"),
        ("cell {0 0 0} X r; step; init space; list [cell] [type] [rule]", "{} {space X Y} r"),
        ("init; list [type] [rule]", "{} {}"),
        ("rule add r X {Y {X > 1 X < 4} X {}}; rule list r X", "Y {X > 1 X < 4} X {}"),
        ("rule add r X {Y {X = 3, X = 3, Y = 6}}; rule list r", "X"),
        (
            "rule add r X {X {} Y {}}; rule add r X 0 {space {}}; rule list r X",
            "X {} space {} Y {}",
        ),
        ("rule add r X {X {}}; rule insert r X 0 {Y {} Y {}}; rule list r X", "Y {} Y {} X {}"),
        ("rule add r X {X {} Y {}}; rule replace r X 0 {}; rule list r X", "Y {}"),
        ("list [view] [zoom] [zplane] [rate] [verbose]", "{0 0} 4 off 1 0"),
        ("view 10 -2.5; zoom 2; zplane 3; redraw; list [view] [zoom] [zplane]", "{10 -2.5} 2 3"),
        ("view {1 2}; view", "1 2"),
        (r"set a x\0é", "x\0é"),
        ("rate 5; multistep; generation", "5"),
        ("set n 0; tag step {incr n}; step; rate 3; multistep; set n", "4"),
        ("rule add r X {Y {}}; cell {0 0 0} X r; simulate; list [generation] [scores]", "2 {r 1}"),
        (
            "rule add r X {Y {}}; rule add r Y {X {}}; cell {0 0 0} X r\n"
            "tag step {if {[generation] == 7} {rate 0}}; simulate; generation",
            "7",
        ),
        ("proc f {n} {expr {$n < 2 ? 1 : $n * [f [incr n -1]]}}; f 5", "120"),
        ("catch {cell {1 0 0}} why; string range $why 0 25", "{1 0 0} is off the lattice"),
    ],
)
def test_a_command(tcl, script, value):
    assert tcl.evaluate(script) == value


def test_puts_and_quit(tcl):
    tcl.evaluate(r'puts -nonewline "a\tb\x1b"; puts stdout é; catch quit; puts never; while 1 {}')
    assert tcl.output.getvalue() == "a\tb é\n" and tcl.has_quit
    assert tcl.evaluate("expr 1 + 1") == "2"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("\n\ncel {0 0 0}", "a.tcl, line 3: There is no command 'cel'. Did you mean 'cell'"),
        ("foreach x {0 1} {\n set y 0\n cell [list $x 0 0] X r\n}", r"line 3: \{1 0 0\} is off"),
        ("for {set i 0} {$i < 1} {incr i} {\n\n puts $no\n}", 'line 3: can\'t read "no"'),
        ("proc p {} {\n step 1\n}\np", r'line 4 \(line 2 of procedure "p"\): .* be \'step\''),
        ("\nsource b.tcl", "^b.tcl, line 2: There is no type 'Z'"),
        ("step\nforeach x {\n 1\n} {\n oops\n}", "line 5: There is no command 'oops'"),
        ("step\nbreak", "outside a loop"),
        ("save b.tcl", "so it is kept"),
        ("source a.tcl", "source itself"),
        ("step\nif 1 {", "line 2: missing close-brace"),
        ("rule add r X {Y {X >= 1}}", "not an operator"),
        ("rule replace r X 0 {}", "There is no rule 0"),
        ("type Z {2 0 0 1}", "from 0 to 1"),
        ("exec true", "cannot run programs"),
        ("open b.tcl", "cannot run programs"),
        ("socket", "cannot run programs"),
        ("interp create", "cannot run programs"),
        ("file delete b.tcl", "only these forms of 'file'"),
        ("clock format 0", "only these forms of 'clock'"),
        ("source ../outside.tcl", "outside the script's folder"),
        ("source link.tcl", "outside the script's folder"),
        ("save ../outside.tcl", "outside the script's folder"),
        ("save link.tcl", "outside the script's folder"),
        ("save notes.txt", "only .tcl files"),
        ("save .profile", "hidden file"),
    ],
)
def test_an_error_names_its_place_and_cause(tcl, script, message):
    files = {"b.tcl": "step\ncell {0 0 0} Z r", "../outside.tcl": "step", "notes.txt": "mine"}
    for name, text in (files | {"a.tcl": script}).items():
        Path(name).write_text(text)
    Path("link.tcl").symlink_to("../outside.tcl")
    with pytest.raises(cgp.CGPError, match=message):
        tcl.source("a.tcl")
    assert all(Path(name).read_text() == text for name, text in files.items())


def test_a_script_sources_beside_itself_and_reads_windows_text(tcl, tmp_path):
    (tmp_path / "a.tcl").write_bytes(b"\xef\xbb\xbfsource \\\r\n b.tcl\r\nsave out.tcl\r\n")
    (tmp_path / "b.tcl").write_text("type é red", "utf-8")
    tcl.source(tmp_path / "a.tcl")
    assert "é" in dna.load("out.tcl").book.types


def test_an_endless_script_can_be_stopped(tcl):
    threading.Timer(0.2, tcl.stop).start()
    with pytest.raises(cgp.CGPError, match="stopped"):
        tcl.evaluate("while 1 {catch {while 1 {}}}")
    assert tcl.evaluate("rule") == "r"


def test_without_tcl(monkeypatch):
    monkeypatch.setitem(sys.modules, "_tkinter", None)
    with pytest.raises(cgp.CGPError, match="apt install python3-tk"):
        dna.load("shell")


@settings(max_examples=25)
@given(books, starts, starts, st.text(' "#$;[\\]{}=é😀x', min_size=1))
def test_a_saved_world_resumes_exactly(tmp_path_factory, book, start, declared, name):
    path, world = (
        tmp_path_factory.mktemp("dna") / "w.tcl",
        world_of(book, start, renamed=name.__add__),
    )
    world.book.add_type(name, (0.1, 0.2, 1 / 3, 1))
    world.book.add(f"{name}a", name, dna.Rule(name, (dna.Condition(name, "~", 2),)))
    world.step(2)
    for place, (kind, ruleset) in declared.items():
        world.declare(place, name if kind == "Y" else "space", name + ruleset)
    world.view = dna.Viewpoint((1.5, -3), 0.25, True, -2, True, 7)
    dna.save(world, path, "two\nlines\\")
    again = dna.load(path)
    for _ in range(2):
        for read in (dna.World.cells, dna.World.pending, dna.World.scores):
            assert read(again) == read(world)
        assert (again.generation, again.view) == (world.generation, world.view)
        assert (again.book.types, again.book.rulesets) == (world.book.types, world.book.rulesets)
        again.step(2)
        world.step(2)


def test_the_command(command):
    first = json.loads(command("dna hexagon --steps 3 --json -o w.tcl -o w.png -o w.glb --size 32"))
    assert (first["generation"], first["population"], first["scores"]) == (3, 95, {"crystal": 95})
    assert (
        command("dna w.tcl --steps 2").split()[:6] == command("dna hexagon --steps 5").split()[:6]
    )
    Path("say.tcl").write_text("puts hello")
    assert command("dna say.tcl --steps 0") == "hello\n"
    assert json.loads(command("dna say.tcl --json"))["output"] == "hello\n"
    assert "written over" in command("dna say.tcl -o say.tcl", 1)
    command("dna w.tcl --steps 1 -o w.tcl")
    assert "170 cells round 153 places, closed" in command("dna shell --steps 9 --membranes")
    assert "limit of 1,000" in command("dna hexagon --steps 99 --max-cells 1e3 -o big.tcl", 1)
    assert dna.load("big.tcl").population > 500
    assert "Did you mean 'snowflake'" in command("dna snowflak", 1)
    assert "generation 1" in command("dna snowflake")
    assert (
        json.loads(command("dna battle coral predator --steps 12 --json"))["winner"] == "predator"
    )
    found = json.loads(command("dna search --tries 600 --json"))["finds"]
    assert found and all(Path(each["script"]).exists() for each in found)


def test_ctrl_c_stops_a_script_and_saves_its_world(tmp_path):
    (tmp_path / "a.tcl").write_text(
        f"{SET_UP}; cell {{0 0 0}} X r; puts on; flush stdout; while 1 {{}}"
    )
    line = [*CGP, "dna", "a.tcl", "-o", "w.tcl"]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert dna.load(tmp_path / "w.tcl").pending() == {(0, 0, 0): ("X", "r")}


async def reply(user, *answers):
    """A number picks from a menu, text answers a question, and None is Escape."""
    for answer in answers:
        await user.until(lambda: user.app.focused and user.app.screen.is_modal)
        dialog = user.app.screen
        if isinstance(answer, int):
            user.app.focused.highlighted = answer
        elif answer:
            user.app.focused.value = answer
        await user.pilot.press("escape" if answer is None else "enter")
        await user.until(lambda: user.app.screen is not dialog)  # noqa: B023


@in_asyncio
async def test_the_viewer(tcl):
    world = tcl.world
    async with watching(DnaScene(tcl)) as user:
        await user.answer("o", "hexagon")
        await user.press("n", "n", "n", "b")
        assert (world.generation, world.population) == (2, 27) and "crystal" in await user.panel()
        before = str(user.app.board.picture)
        await user.press("right", "up", "x", "+")
        assert world.view.angles == (-35, 30) and world.view.cut and world.view.zoom
        assert str(user.app.board.picture) != before
        await user.press("enter")
        assert world.cell((0, 0, 0)) is None and user.scene.unsaved
        await user.press(">", ">", "d", "w", "enter")
        assert world.cell((3, 3, 2)) == ("gold", "crystal")
        await user.press(">", ">", ">")
        for population in (28, 27):
            await user.pilot.click(user.app.board, (12, 8))
            await user.app.settle()
            assert world.population == population
        await user.answer("S", "w.tcl")
        assert dna.load("w.tcl").cells() == world.cells() and not user.scene.unsaved
        await user.answer("o", "nothing.tcl")
        assert "no script" in user.app.status_line and world.population == 27
        await user.pilot.press("c")
        await reply(user, 0)
        await user.app.settle()
        assert world.empty and world.book.rulesets


@in_asyncio
async def test_the_console_and_the_editor(tcl):
    book = tcl.world.book
    tcl.commands.watched = True
    async with watching(DnaScene(tcl)) as user:
        await user.pilot.press("R")
        await reply(user, 2, "Z", "green", 1, "s", 1)  # a new type, a new ruleset; open that
        await reply(user, 0, 0, "X >> 1 => Z", "X = 1 => Z")  # a rule for space, at the second try
        await reply(user, 0, 0, "=> X", 0, 2, "Y < 2 => Y", 2, 1, "Z ~ 3 => Z", 0, 3, None, None)
        assert list(map(str, book.rules("s", "space"))) == ["Y < 2 => Y", "Z ~ 3 => Z"]
        await user.app.settle()
        await user.pilot.press(":")
        await reply(user, "puts [rule]; cell {0 0 0} X s", "while 1 {}")
        await user.until(lambda: "Escape stops" in user.app.status_line)
        await user.pilot.press("escape")
        await reply(user, "tag step {if {[generation] == 3} {rate 0}}; simulate")
        await user.until(lambda: tcl.world.generation == 3 and not user.app.pacer.playing)
        assert {"r s", "The script was stopped."} <= set(user.scene.transcript)
        await user.pilot.press(":")
        await reply(user, "quit")
        await user.until(lambda: isinstance(user.app.screen, dialogs.Confirmation))
