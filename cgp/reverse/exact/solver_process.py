"""The program that holds the SAT solvers, in a process of its own.

A solver cannot be interrupted cleanly. python-sat jumps out of it from a signal handler, which it
then leaves installed, so that the next Ctrl-C is a crash. A process can simply be killed.
"""

from collections import defaultdict

from pysat.solvers import Solver

from cgp.support.channel import channel_to_parent

_CONFLICTS_A_SLICE = 3000


def serve() -> None:
    """Answer each (formula's number, new clauses) with a slice of work on that formula.

    The answer is (whether it can be satisfied, or None if that is not yet known; a model).
    """
    parent = channel_to_parent()
    solvers: dict[int, Solver] = defaultdict(lambda: Solver("cadical195"))
    while True:
        number, clauses = parent.receive()
        solver = solvers[number]
        solver.append_formula(clauses)
        solver.conf_budget(_CONFLICTS_A_SLICE)
        satisfied = solver.solve_limited()
        parent.send(satisfied, solver.get_model() if satisfied else [])
        if satisfied is not None:
            solvers.pop(number).delete()


if __name__ == "__main__":
    serve()
