"""One generation of a blinker, narrated message by message."""

import trio

import cgp


async def main() -> None:
    async with cgp.open_world("blinker", linger=0) as world:
        print(await world.snapshot())
        print(f"{world.statistics().tasks} tasks: three live cells, and the dead ones round them.")
        trace = world.trace()
        for _ in range(4):
            phase = await world.step_phase()
            print(f"\n-- {phase} --")
            if phase == "decide":
                for task in await world.tasks():
                    if task.decision != task.state:
                        fate = "be born" if task.decision else "die"
                        print(
                            f"{task.address} has {sum(task.heard)} live neighbours: it will {fate}"
                        )
            if phase == "report":
                print(await world.snapshot())
            for event in trace.take():
                if event.kind == "message":
                    print(
                        f"{event.address} tells {event.to}: I'm {'alive' if event.word else 'dead'}"
                    )
                elif event.kind in ("spawn", "reap"):
                    print(f"the server {event.kind}s the task of {event.address}")


trio.run(main)
