"""Jobs on threads give their results and their errors, and can be stopped."""

import os
import signal
import threading
import time
from contextlib import closing

import pytest

from cgp.parallel.jobs import Interrupted, Jobs
from cgp.parallel.threads import ThreadExecutor


def interrupt_soon():
    threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()


def test_ctrl_c_stops_the_jobs_of_threads_each_time():
    def job(began, ended):
        began.set()
        deadline = time.monotonic() + 10
        try:
            while time.monotonic() < deadline:
                time.sleep(0.001)
            finished.append("all of it")
        finally:
            ended.set()

    for _ in range(2):
        began, ended, finished = threading.Event(), threading.Event(), []
        with pytest.raises(KeyboardInterrupt), closing(ThreadExecutor(1)) as executor:
            handles = [
                executor.submit(0, job, began, ended),
                executor.submit(0, finished.append, "next"),
            ]
            began.wait()
            interrupt_soon()
            executor.gather(handles)
        assert ended.wait(5) and finished == []


def test_a_job_that_fails_on_a_thread_raises_its_error():
    with closing(ThreadExecutor(2)) as executor:
        with pytest.raises(ZeroDivisionError):
            executor.gather([executor.submit(0, divmod, 1, 0)])
        assert executor.gather([executor.submit(0, divmod, 7, 2)]) == [(3, 1)]


def test_a_job_that_swallows_an_interruption_gets_another(monkeypatch):
    monkeypatch.setattr("cgp.parallel.jobs._SECONDS_BETWEEN_TRIES", 0.1)
    began, seen, deadline = threading.Event(), [], time.monotonic() + 10

    def stubborn():
        while len(seen) < 2 and time.monotonic() < deadline:
            try:
                began.set()
                while time.monotonic() < deadline:
                    time.sleep(0.001)
            except Interrupted:
                seen.append("interrupted")

    with closing(ThreadExecutor(1, wait_for_jobs=True)) as executor:
        executor.submit(0, stubborn)
        began.wait()
    assert len(seen) == 2


def test_no_job_starts_once_they_have_been_stopped():
    jobs, ran = Jobs(), []
    jobs.stop()
    with pytest.raises(Interrupted):
        jobs.run(ran.append, 1)
    assert not ran
