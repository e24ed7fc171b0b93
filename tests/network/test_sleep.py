"""What cgp/network/sleep.py assumes of trio. If this fails, use `wait_task_rescheduled` there."""

import trio
from trio.lowlevel import current_task, reschedule
from trio.testing import wait_all_tasks_blocked

from cgp.network.sleep import AWAKE, KILLED, asleep


def test_one_request_and_one_answer_serve_many_sleeps_and_resist_cancellation():
    tasks, answers = [], []

    async def sleeper():
        tasks.append(current_task())
        for _ in range(3):
            answers.append(await asleep())

    async def main():
        async with trio.open_nursery() as nursery:
            for _ in range(2):
                nursery.start_soon(sleeper)
            nursery.cancel_scope.cancel()
            with trio.CancelScope(shield=True):
                for answer in (AWAKE, AWAKE, KILLED):
                    await wait_all_tasks_blocked()
                    for task in tasks:
                        reschedule(task, answer)

    trio.run(main)
    assert [answer is KILLED for answer in answers] == [False] * 4 + [True] * 2
