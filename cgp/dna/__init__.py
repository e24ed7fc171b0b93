"""DNA: competing species in a close-packed 3D lattice. See notes/dna.md."""

from cgp.dna.battle import Verdict, arena, verdict
from cgp.dna.export import export, image_of
from cgp.dna.lattice import is_valid, neighbours, shells
from cgp.dna.membranes import Membrane, membranes
from cgp.dna.rulebook import Cell, Rulebook
from cgp.dna.rules import Condition, Rule
from cgp.dna.scripting.interpreter import SCRIPTS, Interpreter, load
from cgp.dna.scripting.saving import save
from cgp.dna.search import Find, Search
from cgp.dna.viewpoint import Viewpoint
from cgp.dna.world import World

__all__ = [
    "SCRIPTS",
    "Cell",
    "Condition",
    "Find",
    "Interpreter",
    "Membrane",
    "Rule",
    "Rulebook",
    "Search",
    "Verdict",
    "Viewpoint",
    "World",
    "arena",
    "export",
    "image_of",
    "is_valid",
    "load",
    "membranes",
    "neighbours",
    "save",
    "shells",
    "verdict",
]
