"""Each fault is caused by a block itself, so that no test depends on how long anything takes."""

import os
import signal
import sys
import time
import uuid
from contextlib import suppress
from functools import partial

import joblib
import numpy as np
import pytest

import wasserlearn as wl
from wasserlearn.cli.app import main
from wasserlearn.core.blocks import run_blocks
from wasserlearn.distances import pairs

dask, distributed = map(pytest.importorskip, ["dask", "distributed"])


@pytest.fixture(scope="module")
def cluster():
    timers = {
        # This one drops a copy of the data if its worker is idle at that moment.
        "distributed.scheduler.active-memory-manager.interval": "1h",
        # This one, started by one test's kill, ends a worker for good if another's has it down.
        "distributed.deploy.lost-worker-timeout": "1h",
    }
    with (
        dask.config.set(timers),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=0,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
    ):
        yield cluster


@pytest.fixture
def client(cluster, monkeypatch):
    monkeypatch.setattr(pairs, "BLOCK_SECONDS", 0.01)
    with distributed.Client(cluster, timeout=120) as client:
        client.wait_for_workers(2, timeout=120)
        yield client


@pytest.fixture(scope="module")
def images():
    return np.random.default_rng(0).random((20, 8, 8))


class Parcel:
    """Becomes a new random number each time that it is unpacked."""

    def __reduce__(self):
        return uuid.uuid4, ()


def test_each_worker_gets_the_data_once(client, tmp_path):
    deadline = time.time() + 120

    def work(block, parcel):
        (tmp_path / str(os.getpid())).touch()
        while len(list(tmp_path.iterdir())) < 2 and time.time() < deadline:
            time.sleep(0.01)
        return os.getpid(), parcel

    with joblib.parallel_config(backend="dask"):
        seen = set(run_blocks(work, range(30), Parcel()))
    workers = {pid for pid, _ in seen}
    assert len(seen) == len(workers) == 2
    assert os.getpid() not in workers
    assert client.amm.running()


def test_the_command_gives_the_matrix_of_threads(client, images, tmp_path, monkeypatch):
    np.save(tmp_path / "in.npy", images)
    command = "wasserlearn distances in.npy -o out.npy --metric sinkhorn --background keep"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [*command.split(), "--scheduler", client.scheduler.address])
    with distributed.get_task_stream(client) as tasks, pytest.raises(SystemExit, match="0"):
        main()
    assert len(tasks.data) > 1
    expected = wl.pairwise_distances(wl.load_images("in.npy"), metric="sinkhorn")
    np.testing.assert_array_equal(np.load("out.npy"), expected)


def test_an_error_on_a_worker_names_its_pair(client, images):
    metric = wl.Sinkhorn(max_iter=1, tolerance=1e-12)
    with (
        joblib.parallel_config(backend="dask"),
        pytest.raises(ValueError, match=r"Samples \d+ and \d+: Sinkhorn did not converge"),
    ):
        wl.pairwise_distances(images, metric=metric)


@pytest.mark.parametrize(
    ("n_lost", "allowed_failures"),
    [(1, 3), (1, 0), (2, 3)],
    ids=["one", "one, and Dask gives its blocks up", "all, and the data with them"],
)
def test_a_run_that_loses_workers_gives_the_same_matrix(
    cluster, client, images, tmp_path, monkeypatch, n_lost, allowed_failures
):
    monkeypatch.setattr(cluster.scheduler, "allowed_failures", allowed_failures)
    pids = list(client.run(os.getpid).values())

    class Deadly(wl.Sinkhorn):
        def between(self, x, y, rows, columns):
            if 10 in rows:
                with suppress(FileExistsError):
                    (tmp_path / "struck").mkdir()
                    others = [pid for pid in pids if pid != os.getpid()]
                    for pid in [*others[: n_lost - 1], os.getpid()]:
                        os.kill(pid, signal.SIGKILL)
            return super().between(x, y, rows, columns)

    with joblib.parallel_config(backend="dask"):
        matrix = wl.pairwise_distances(images, metric=Deadly())
    assert (tmp_path / "struck").exists()
    np.testing.assert_array_equal(matrix, wl.pairwise_distances(images, metric="sinkhorn"))


def test_blocks_that_kill_every_worker_end_the_run(cluster, client, monkeypatch):
    monkeypatch.setattr(cluster.scheduler, "allowed_failures", 0)
    with (
        joblib.parallel_config(backend="dask"),
        pytest.raises(ConnectionError, match="keeps losing its workers"),
    ):
        list(run_blocks(os._exit, [1, 1]))


def test_a_cluster_without_workers_says_so():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=0, **options) as empty,
        distributed.Client(empty) as client,
        joblib.parallel_config(backend="dask"),
    ):
        client.scatter = partial(client.scatter, timeout=0)
        with pytest.raises(ConnectionError, match="has no workers"):
            list(run_blocks(abs, range(2)))


def test_bundled_blocks_come_back_one_by_one_and_in_order(client, monkeypatch):
    monkeypatch.setattr("wasserlearn.core.cluster.THREADS_PER_BUNDLED_BLOCK", 1)
    with joblib.parallel_config(backend="dask"), distributed.get_task_stream(client) as tasks:
        assert list(run_blocks(pow, range(41), 2)) == [block**2 for block in range(41)]
    assert len(tasks.data) < 30
