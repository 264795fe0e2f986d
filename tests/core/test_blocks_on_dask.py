import os
import signal
import sys
import time
import uuid

import joblib
import numpy as np
import pytest

import wasserlearn as wl
from wasserlearn.cli.app import main
from wasserlearn.core.blocks import run_blocks
from wasserlearn.distances import pairs

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


@pytest.fixture
def client(cluster, monkeypatch):
    monkeypatch.setattr(pairs, "BLOCK_SECONDS", 0.01)
    with distributed.Client(cluster) as client:
        client.wait_for_workers(2)
        yield client


@pytest.fixture(scope="module")
def images():
    return np.random.default_rng(0).random((20, 8, 8))


class Parcel:
    """Becomes a new random number each time that it is unpacked."""

    def __reduce__(self):
        return uuid.uuid4, ()


def test_each_worker_gets_the_data_once(client):
    def work(block, parcel):
        time.sleep(0.02)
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


def solved_while_losing(n_workers, client, job):
    with joblib.parallel_config(backend="dask"):
        blocks = job.solve_all()
        first = next(blocks)
        for pid in list(client.run(os.getpid).values())[:n_workers]:
            os.kill(pid, signal.SIGKILL)
        return np.concatenate([first, *blocks])


def test_a_run_that_loses_a_worker_gives_the_same_distances(client, images):
    job = pairs.Pairs.of(images, None, "sinkhorn")
    expected = np.concatenate(list(job.solve_all()))
    np.testing.assert_array_equal(solved_while_losing(1, client, job), expected)


def test_a_run_that_loses_every_worker_says_so(client, images):
    with pytest.raises(ConnectionError, match="lost all its workers"):
        solved_while_losing(2, client, pairs.Pairs.of(images, None, "sinkhorn"))
