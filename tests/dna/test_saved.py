"""A saved DNA world is data, and a script writes only saved worlds."""

import _tkinter
import os
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp
from cgp import dna
from cgp.dna.scripting.words import split_list
from cgp.dna.viewer.scene import DnaScene
from tests.helpers.viewer import in_asyncio, watching

STORED = Path(__file__).parents[1] / "stored" / "snowflake.tcl"
SAVED = STORED.read_text()
HEADER = "# cgp dna world, format 1\n"
REAL_TCL = _tkinter.create(None, "cgp", "Tk", False, False, False)


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture
def tcl():
    with dna.Interpreter(dna.World()) as interpreter:
        interpreter.evaluate("type X red")
        yield interpreter


def opened(text):
    Path("w.tcl").write_bytes(text if isinstance(text, bytes) else text.encode())
    return dna.load("w.tcl")


def test_a_stored_world_opens_whole_and_without_tcl(monkeypatch):
    monkeypatch.setitem(sys.modules, "_tkinter", None)
    world = dna.load(STORED)
    dna.save(world, "again.tcl")
    assert Path("again.tcl").read_text() == SAVED
    world.step(3)
    assert (world.generation, world.population) == (8, 697)


@pytest.mark.parametrize(
    "line",
    [
        "save mine.tcl",
        "save x.py",
        "init; save new.tcl",
        "rate [save mine.tcl]",
        'type "a[save new.tcl]" red',
        "rate $n",
        "tag rate {save mine.tcl}",
        "source mine.tcl",
        "while 1 {}",
        "step",
    ],
)
@pytest.mark.parametrize("before", ["", "\ufeff", "\n  "])
def test_a_saved_world_runs_nothing(line, before):
    Path("mine.tcl").write_text(SAVED)
    with pytest.raises(cgp.FormatError, match=r"w\.tcl, line [34]: .* delete the file's header"):
        opened(f"{before}{HEADER}init\n{line}\nrate 1\n")
    assert sorted(os.listdir()) == ["mine.tcl", "w.tcl"] and Path("mine.tcl").read_text() == SAVED  # noqa: PTH208


def test_a_note_above_the_header_leaves_it_data():
    Path("noted.tcl").write_text(f"# mine\n\n{SAVED}")
    assert dna.load("noted.tcl").population == dna.load(STORED).population
    Path("noted.tcl").write_text(f"# mine\n{SAVED}save other.tcl\n")
    with pytest.raises(cgp.CGPError, match="save"):
        dna.load("noted.tcl")
    assert not Path("other.tcl").exists()


def test_it_runs_nothing_by_any_command(command):
    Path("mine.tcl").write_text(SAVED)
    Path("w.tcl").write_text(f"{HEADER}init\nsave mine.tcl\n")
    Path("outer.tcl").write_text("source w.tcl")
    for line in ("w.tcl", "w.tcl --steps 1", "outer.tcl --json", "battle coral w.tcl"):
        assert "'save' is not data" in command(f"dna {line}", 1)
    assert Path("mine.tcl").read_text() == SAVED


@in_asyncio
async def test_it_runs_nothing_in_the_viewer(tcl):
    Path("w.tcl").write_text(f"{HEADER}init\nsave new.tcl\n")
    async with watching(DnaScene(tcl)) as user:
        await user.answer("o", "w.tcl")
        assert "not data" in user.app.status_line
    assert not Path("new.tcl").exists() and "X" in tcl.world.book.types


def test_a_script_neither_changes_how_it_opens_nor_loses_its_world_to_a_bad_one(tcl):
    Path("good.tcl").write_text(SAVED)
    Path("bad.tcl").write_text(f"{HEADER}init\noops\n")
    tcl.evaluate("tag init {error tagged}; proc fill args {error replaced}; source good.tcl")
    tcl.evaluate("catch {source bad.tcl}")
    assert tcl.world.cells() == dna.load(STORED).cells()


def test_a_saved_world_that_is_cut_short_is_refused():
    for end in range(len(SAVED) - 1):
        with pytest.raises(cgp.FormatError):
            opened(SAVED[:end])


@pytest.mark.parametrize(
    "resaved",
    [
        SAVED.replace("\n", "\r\n").encode("utf-8-sig"),
        SAVED.replace("\n", "\r"),
        SAVED.replace("\n", " \t\n\n").rstrip(),
        SAVED.replace("\ninit\n", "\n# café {\n  init ;# again\n").encode("cp1252"),
        SAVED.replace("fill ice flake", 'fill\t"ice" \\\n  {flake}'),
    ],
    ids=["Windows", "CR", "spaces", "comments", "quotes"],
)
def test_a_saved_world_as_editors_leave_it(resaved):
    dna.save(opened(resaved), "again.tcl")
    assert Path("again.tcl").read_text() == SAVED


def test_a_saved_world_may_be_edited_by_hand():
    edits = "type ice gold\nrule replace flake tip 0 {space {ice > 2, tip = 0}}\n"
    edits += "cell {40 0 0} tip flake\n"
    world, as_a_script = opened(SAVED + edits), opened(SAVED.removeprefix(HEADER) + edits)
    assert world.pending_at((40, 0, 0)) == ("tip", "flake")
    assert world.pending() == as_a_script.pending() != dna.load(STORED).pending()
    assert world.book.types == as_a_script.book.types


@settings(max_examples=1000)
@given(st.text(' \t\n{}"\\$[;#anx4u1é', max_size=10))
def test_lists_are_split_as_tcl_splits_them(text):
    ours = theirs = "refused"
    with suppress(cgp.FormatError):
        ours = tuple(split_list(text))
    with suppress(_tkinter.TclError):
        theirs = REAL_TCL.splitlist(text)
    assert ours == theirs


@pytest.mark.parametrize("name", ["x.py", "x", "x.tcl.txt", "x.png", "link.tcl"])
def test_a_script_saves_only_tcl_files(tcl, name):
    Path("link.tcl").symlink_to("x.py")
    with pytest.raises(cgp.CGPError, match=r"only \.tcl"):
        tcl.evaluate(f"save {name}")
    assert [path.name for path in Path().iterdir()] == ["link.tcl"]


def test_a_script_says_what_it_saved(tcl, capsys):
    tcl.evaluate("save a.tcl; save a.tcl")
    assert capsys.readouterr().err.splitlines()[-2:] == [
        "cgp: Saved the world as 'a.tcl'.",
        "cgp: Replaced the saved world 'a.tcl'.",
    ]


def test_opening_a_world_does_not_open_its_folder_to_scripts(tcl, tmp_path):
    (tmp_path / "w.tcl").write_text(SAVED)
    for script in (tmp_path / "w.tcl", "shell"):
        tcl.source(script)
    for target in (tmp_path / "w.tcl", dna.SCRIPTS["shell"]):
        with pytest.raises(cgp.CGPError, match="outside"):
            tcl.evaluate(f"save {{{target}}}")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("name", ["source", "save"])
def test_a_script_does_not_wait_on_a_pipe(tcl, name):
    os.mkfifo("pipe.tcl")
    with pytest.raises(cgp.CGPError, match="not a plain file"):
        tcl.evaluate(f"{name} pipe.tcl")
