"""The courier: does things a little later, such as delivering a late message or ending a time-out.

Its time is not in seconds but in *rounds*: in a round, every task that can run does so once. So a
lossy network runs as fast as it can, and does not behave differently on a slower machine.
"""

from collections import defaultdict
from collections.abc import Callable

from trio.lowlevel import cancel_shielded_checkpoint

from cgp.network.supervisor import Supervisor


class Courier:
    """It has a task only while it has errands. The server commits no tick until they are done."""

    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._round = 0
        self._errands: dict[int, list[Callable[[], object]]] = defaultdict(list)  # by round
        self._is_running = False

    def later(self, rounds: int, errand: Callable[[], object]) -> None:
        """Call a function after so many rounds, one or more."""
        self._errands[self._round + rounds].append(errand)
        if not self._is_running:
            self._is_running = True
            self._supervisor.expect_report()
            self._supervisor.nursery.start_soon(self._run, name="courier")

    async def _run(self) -> None:
        try:
            while self._errands and not self._supervisor.failure:
                await cancel_shielded_checkpoint()
                self._round += 1
                for errand in self._errands.pop(self._round, ()):
                    errand()
        except BaseException as error:  # from a user's trace, or Ctrl-C
            self._supervisor.fail(error)
        self._is_running = False
        self._supervisor.task_reported()
