"""No global clock, checkpoints, and regions on threads and on Dask."""

import json
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from random import Random

import pytest
import trio
import trio.testing
from hypothesis import given, settings
from hypothesis import strategies as st

import cgp
from cgp.engines.packed.tiled_world import DENSE, SPARSE
from cgp.engines.regions.divided_world import Divided
from cgp.engines.regions.engine import Regions
from cgp.parallel.threads import ThreadExecutor
from cgp.testing import assert_agrees, patterns, topologies

small_grids = patterns(
    topology=topologies(finite=True).filter(lambda grid: grid.width * grid.height < 200)
)


@pytest.mark.parametrize(
    "options", [{"lead": 1}, {"lead": 5, "chaos": 0.2}, {"lead": 3, "level": 1}], ids=str
)
def test_no_clock_agrees_with_set(options):
    assert_agrees(
        "tiles" if "level" in options else "cells", small_grids, 6, examples=25, **options
    )


@settings(max_examples=25)
@given(small_grids, st.integers(1, 6), st.integers(0, 99))
def test_any_schedule_with_edits_kills_and_cancellations(start, lead, seed):
    chance, corner = Random(seed), start.topology.box[:2]

    async def main():
        expected = start
        delay = lambda *_: chance.choice([0, 0, 0, 0.03 * chance.random()])  # noqa: E731
        async with cgp.open_world(start, lead=lead, delay=delay) as world:
            for command in (world.kill, world.toggle, world.kill):
                with trio.move_on_after(0.1):
                    await world.step(6)
                await trio.sleep(0.01)
                expected = cgp.run(expected, world.generation - expected.generation, "set")
                assert await world.snapshot() == expected
                assert all(
                    0 <= task.generation - world.generation <= lead for task in await world.tasks()
                )
                await command(corner)
                if command == world.toggle:
                    expected = expected.with_states({corner: int(corner not in expected)})
            await world.step(2)
            assert await world.snapshot() == cgp.run(expected, 2, "set")

    trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))


def test_tasks_run_ahead_of_a_slow_one_as_far_as_messages_and_the_lead_allow():
    chain = {n: [n - 1] if n else [] for n in range(8)} | {"apart": []}
    counting = cgp.CGP(lambda state, inputs, context: state + 1, initial=0)

    async def main():
        async with cgp.open_network(
            counting, chain, lead=5, delay=lambda address, _: 100 * (address == 0)
        ) as network:
            with trio.move_on_after(50):
                await network.step(99)
            assert [
                task.generation
                for task in sorted(await network.tasks(), key=lambda task: str(task.address))
            ] == [0, 0, 1, 2, 3, 4, 5, 5, 5]
            assert set((await network.snapshot()).values()) == {0}

    trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))
    with pytest.raises(cgp.CGPError, match="fixed wiring"):
        cgp.run("glider", 1, lead=2)


def any_partition(rectangle, chance, parts):
    axis = chance.randrange(2)
    low, high = rectangle[axis]
    if parts == 1 or max(low + 1, -1) > min(high - 1, 4):
        return [rectangle]
    line = chance.randint(max(low + 1, -1), min(high - 1, 4))
    halves = [
        (span, rectangle[1]) if axis == 0 else (rectangle[0], span)
        for span in ((low, line), (line, high))
    ]
    return any_partition(halves[0], chance, parts // 2) + any_partition(
        halves[1], chance, parts - parts // 2
    )


@settings(max_examples=40)
@given(
    st.sampled_from(["Life", "B2-a/S12", "Star Wars", "B012/S3", "R2,C0,M1,S6..11,B6..9,NM"]),
    st.sampled_from(["P0,0", "T130,100", "T61,170", "P120,90", "T0,90"]),
    st.sampled_from([SPARSE, DENSE]),
    st.integers(1, 70),
    st.integers(0, 999),
)
def test_regions_in_any_partition_halo_and_rebalancing(rule, grid, grain, halo, seed):
    expected = start = cgp.Pattern.soup(60, 90, seed=seed, rule=f"{rule}:{grid}")
    if start.rule.fills_empty_space and not start.topology.finite:
        expected = start = start.with_topology("P70,100")
    chance, executor = Random(seed), ThreadExecutor(3)
    engine = Divided(start, grain, executor, halo, None)
    engine.step(3)
    expected = cgp.run(expected, 3, "set")
    assert engine.snapshot() == expected
    for _ in range(3):
        engine.recut(any_partition(engine.plan.whole, chance, chance.randint(1, 6)))
        engine.step(generations := chance.randint(1, 90))
        expected = cgp.run(expected, generations, "board")
        assert (engine.snapshot(), engine.population()) == (expected, expected.population)
    executor.close()


def test_regions_follow_the_activity():
    still = cgp.Pattern.from_cells(
        (40 * i + x, 40 * j + y)
        for i in range(50)
        for j in range(50)
        for x in (0, 1)
        for y in (0, 1)
    )
    start = still | cgp.Pattern.soup(600, 600)
    engine = Regions(start, workers=4, halo=20)
    engine.step(200)
    visits = [report.visits for report in engine.inner.reports]
    assert engine.inner.cuts and max(visits) < 1.25 * sum(visits) / 4
    assert engine.snapshot() == cgp.run(start, 200, "packed") and len(engine.outlines()) == 4
    engine.close()


@pytest.mark.parametrize("rule", ["Life", "Life:T301,222"])
def test_regions_make_the_same_soup(rule):
    blank, soup = cgp.Pattern.blank_for(cgp.Soup(299, 201, 0.3, 5), rule)
    assert cgp.run(blank, 0, soup=soup, workers=5) == cgp.Pattern.soup(299, 201, 0.3, 5, rule)


@pytest.mark.slow
def test_dask_recovers_from_twenty_killed_workers(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("cgp.parallel.cluster._SECONDS_BETWEEN_BACKUPS", 0)
    start, chance = cgp.Pattern.soup(300, 300, rule="Life:T300,300"), Random(1)
    scheduler = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)

    def new_worker():
        options = "--no-nanny --no-dashboard --nthreads 1 --host 127.0.0.1 --death-timeout 60"
        command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address]
        worker = subprocess.Popen([*command, *options.split()], stderr=subprocess.DEVNULL)
        stack.callback(worker.wait)
        stack.callback(worker.kill)
        return worker

    with scheduler, distributed.Client(scheduler) as client, ExitStack() as stack:
        workers = [new_worker(), new_worker()]
        engine, done = None, 0
        for _ in range(20):
            client.wait_for_workers(2, timeout=120)
            engine = engine or Regions(start, cluster=client, halo=30)
            engine.step(61)  # so that the new worker holds a region
            done += 61
            victim = workers.pop(chance.randrange(2))
            threading.Timer(chance.random() / 8, victim.kill).start()
            while victim.poll() is None:
                done += engine.advance(90)
            workers.append(new_worker())
        assert engine.snapshot() == cgp.run(start, done, "packed")
        engine.close()


def cgp_command(line, folder):
    return subprocess.Popen(
        [sys.executable, "-m", "cgp", *line.split()],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_a_local_cluster_makes_its_own_soup(tmp_path):
    pytest.importorskip("distributed")
    output, errors = cgp_command(
        "run soup:500x400 -g 999 --cluster local --workers 2 --json", tmp_path
    ).communicate()
    assert json.loads(output)["population"] == cgp.run("soup:500x400", 999, "packed").population, (
        errors
    )


def test_an_unreachable_scheduler():
    pytest.importorskip("distributed")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(cgp.CGPError, match="Found no Dask scheduler"):
            cgp.run("glider", 1, cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


JOB = "run soup:40x40 --rule B34/S34:T200,200 -g 200000 --engine board -o out.rle --json"


def started(line, folder):
    """A run that has saved its checkpoint at least once."""
    file = folder / "saved.rle"
    before = file.stat().st_ino if file.exists() else None
    process = cgp_command(f"{line} --checkpoint saved.rle --checkpoint-seconds 0", folder)
    while process.poll() is None and (file.stat().st_ino if file.exists() else None) == before:
        time.sleep(0.002)
    return process


@pytest.mark.slow
def test_twenty_kills_and_both_signals_and_then_the_right_result(tmp_path):
    chance, reached = Random(0), [0]
    start = cgp.load("soup:40x40", "B34/S34:T200,200")
    for number in [signal.SIGINT, signal.SIGTERM] + [signal.SIGKILL] * 20:
        process = started(JOB, tmp_path)
        time.sleep(chance.random() / 20)
        process.send_signal(number)
        assert process.communicate()[0] == "" and not (tmp_path / "out.rle").exists()
        assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
        saved = cgp.load(tmp_path / "saved.rle")
        assert saved.generation > reached[-1] and saved == cgp.run(
            start, saved.generation, "packed"
        )
        reached.append(saved.generation)
    output, _ = started(JOB.replace("board", "packed"), tmp_path).communicate()
    end = cgp.load(tmp_path / "out.rle")
    assert (end, end.generation, end.comments) == (cgp.run(start, 200_000, "packed"), 200_000, ())
    assert json.loads(output)["generation"] == 200_000
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.rle", "saved.rle"]


def test_ctrl_c_saves_at_once(tmp_path):
    def interrupt(done):
        seen.append(done)
        signal.raise_signal(signal.SIGINT)

    seen = []
    with pytest.raises(KeyboardInterrupt):
        cgp.run("acorn", 10**9, "cells", checkpoint=tmp_path / "a.mc.gz", progress=interrupt)
    saved = cgp.load(tmp_path / "a.mc.gz")
    assert saved.generation > seen[0] and saved == cgp.run("acorn", saved.generation)


def test_another_jobs_checkpoint_is_refused_and_kept(tmp_path):
    file, acorn = tmp_path / "a.rle", cgp.load("acorn")
    end = cgp.run(acorn, 50, checkpoint=file)
    before = file.read_bytes()
    for pattern, generations in [
        (acorn, 51),
        (acorn.shift(1, 0), 50),
        (acorn.flip(), 50),
        (acorn.with_rule("HighLife"), 50),
    ]:
        with pytest.raises(cgp.CGPError, match="not a checkpoint of this"):
            cgp.run(pattern, generations, checkpoint=file)
    assert file.read_bytes() == before
    same_cells = cgp.Pattern.from_cells(acorn.shift(-50, 7).cells()).shift(50, -7)
    assert cgp.run(same_cells, 50, checkpoint=file) == end
    file.write_text("my notes")
    with pytest.raises(cgp.CGPError, match="not a checkpoint"):
        cgp.run(acorn, 50, checkpoint=file)


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    """Its cells are not the glider's, which shows that the run went on from the file."""
    (tmp_path / "a.rle").write_text(
        "#CXRLE Pos=7,7 Gen=9\n#C cgp checkpoint 1 of job 9069d03d4623ea6f262b, which ends at"
        " generation 10\nx = 3, y = 1, rule = B3/S23\n3o!\n"
    )
    end = cgp.run("glider", 10, checkpoint=tmp_path / "a.rle")
    assert set(end.cells()) == {(8, 6), (8, 7), (8, 8)}
