import multiprocessing
import os
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from wasserlearn.core.blocks import map_rows, raise_if_cancelled, run_blocks


def squares(n_jobs=2):
    return map_rows(lambda rows, x: x[rows] ** 2, 50, 7, np.arange(50), n_jobs=n_jobs).tolist()


class Endless:
    """Block 0 does as told once block 1 runs, which it does until it is cancelled."""

    def __init__(self, first):
        self.first = first
        self.started, self.ended = threading.Event(), threading.Event()

    def __call__(self, block):
        if block == 0:
            self.started.wait(10)
            return self.first()
        self.started.set()
        try:
            for _ in range(3000):
                time.sleep(0.01)
                raise_if_cancelled()
        finally:
            self.ended.set()


@pytest.mark.parametrize("n_jobs", [1, 2, -1, None])
def test_results_come_in_order(n_jobs):
    assert squares(n_jobs) == [k * k for k in range(50)]


def test_zero_jobs_is_refused():
    with pytest.raises(ValueError, match="n_jobs cannot be 0"):
        squares(0)


def test_ctrl_c_reaches_a_block_in_a_worker_thread():
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    work = Endless(lambda: signal.raise_signal(signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            list(run_blocks(work, range(2), n_jobs=2))
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert work.ended.wait(5)


def test_an_error_stops_the_other_blocks():
    work = Endless(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        list(run_blocks(work, range(2), n_jobs=2))
    assert work.ended.wait(5)


def test_an_abandoned_run_stops_quietly_and_spares_the_next():
    work = Endless(lambda: "first")
    with warnings.catch_warnings(action="error"):
        results = run_blocks(work, range(9), n_jobs=2)
        assert next(results) == "first"
        results.close()
    assert work.ended.wait(5)
    assert squares() == squares(1)


def test_several_threads_run_at_once_and_leave_blas_as_it_was():
    squares()
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as pool:
        before = threadpool_info()
        assert list(pool.map(squares, [2] * 8)) == [squares(1)] * 8
        assert threadpool_info() == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_during_a_run_can_run():
    results = run_blocks(abs, range(100), n_jobs=2)
    next(results)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(squares() != squares(1))
    )
    child.start()
    child.join(20)
    child.kill()
    assert child.exitcode == 0
    assert list(results) == list(range(1, 100))
