"""Ctrl-C, and clusters that die or are not there: each ends rightly, or in one message."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager

import pytest

import cgp
from cgp.parallel.cluster import DaskExecutor

TORUS = "B3/S23:T200,200"


def interrupt_soon():
    threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()


def workers_under(pid):
    import psutil  # comes with Dask

    children = psutil.Process(pid).children(recursive=True)
    return [each for each in children if "spawn_main" in " ".join(each.cmdline())]


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_work_is_redone_when_every_local_worker_is_killed(workers):
    pytest.importorskip("distributed")
    start, killed = cgp.Pattern.soup(200, 200, rule=TORUS), []

    def kill_once(_):
        if not killed:
            killed.extend(workers_under(os.getpid()))
            for worker in killed:
                worker.kill()

    end = cgp.run(start, 5000, cluster="local", workers=workers, halo=100, progress=kill_once)
    assert len(killed) == workers and end == cgp.run(start, 5000, "packed")
    assert not workers_under(os.getpid())


@contextmanager
def process(*arguments, **options):
    """Python, in a process group of its own, as a shell would start it."""
    with subprocess.Popen(
        [sys.executable, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    ) as started:
        try:
            yield started
        finally:
            if started.poll() is None:
                os.killpg(started.pid, signal.SIGKILL)


def messages(errors):
    return [line for line in errors.splitlines() if "Compiling an engine" not in line]


def endless_run(cluster, folder):
    line = f"run soup:200x200 --rule {TORUS} -g 1e9 --workers 2 --cluster {cluster}"
    line += " --checkpoint saved.rle --checkpoint-seconds 0"
    return process("-m", "cgp", *line.split(), cwd=folder)


def wait_for_file(path, run):
    while not path.exists():
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.02)


def test_ctrl_c_at_a_terminal_saves_a_clusters_checkpoint_and_says_one_line(tmp_path):
    pytest.importorskip("distributed")
    with endless_run("local", tmp_path) as run:
        wait_for_file(tmp_path / "saved.rle", run)
        os.killpg(run.pid, signal.SIGINT)
        assert messages(run.communicate(timeout=60)[1]) == ["cgp: Interrupted."]
    saved = cgp.load(tmp_path / "saved.rle")
    assert saved == cgp.run(cgp.load("soup:200x200", TORUS), saved.generation, "packed")


@contextmanager
def separate_cluster():
    """The address of a scheduler on loopback, its process, and that of its one worker."""
    pytest.importorskip("distributed")
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        scheduler = stack.enter_context(process("-m", "dask", "scheduler", "--port", "0", *common))
        found = (re.search(r"Scheduler at: +(\S+)", line) for line in scheduler.stderr)
        address = next(filter(None, found))[1]
        worker = stack.enter_context(
            process("-m", "dask", "worker", address, "--no-nanny", "--nthreads", "1", *common)
        )
        next(line for line in worker.stderr if "Registered to" in line)
        yield address, scheduler, worker


@pytest.mark.slow
def test_a_dead_scheduler_ends_the_command_in_one_message(tmp_path):
    with separate_cluster() as (address, scheduler, _), endless_run(address, tmp_path) as run:
        wait_for_file(tmp_path / "saved.rle", run)
        scheduler.kill()
        [message] = messages(run.communicate(timeout=60)[1])
        assert "The cluster has failed" in message and run.returncode == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("victim", "number", "message"),
    [
        ("worker", signal.SIGKILL, "every worker is gone"),
        ("scheduler", signal.SIGKILL, "scheduler is gone"),
        ("scheduler", signal.SIGSTOP, "has not answered"),
    ],
)
def test_a_cluster_that_does_not_come_back_raises(victim, number, message, monkeypatch):
    monkeypatch.setattr("cgp.parallel.cluster._PATIENCE_SECONDS", 2)
    with (
        separate_cluster() as (address, scheduler, worker),
        closing(DaskExecutor(address, None)) as executor,
    ):
        assert executor.gather([executor.submit(0, abs, -1)]) == [1]
        (worker if victim == "worker" else scheduler).send_signal(number)
        with pytest.raises(cgp.CGPError, match=message):
            executor.gather([executor.submit(0, time.sleep, 1)])


@pytest.mark.slow
def test_ctrl_c_drops_the_jobs_on_a_client_that_was_lent(tmp_path):
    import distributed

    with separate_cluster() as (address, _, _), distributed.Client(address) as client:
        with pytest.raises(KeyboardInterrupt), closing(DaskExecutor(client, None)) as executor:
            handles = [executor.submit(0, time.sleep, 0.5) for _ in range(1000)]
            interrupt_soon()
            executor.gather(handles)
        assert client.submit(abs, -1).result(timeout=30) == 1


def test_an_unreachable_scheduler():
    pytest.importorskip("distributed")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(cgp.CGPError, match="Found no Dask scheduler"):
            cgp.run("glider", 1, cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
