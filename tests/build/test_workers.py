"""The processes that run jobs."""

import sys
from pathlib import Path

import psutil
import pytest
from bayesfig.build.plan import Plan
from bayesfig.workflow import pool

CONFIG = "models: {m: {kind: proportion, successes: 1, trials: 2}}"
SAMPLED = "data: {d: {file: d.csv}}\nmodels: {m: {kind: regression, data: d, formula: y ~ x, sampler: {ess: 400}}}"


@pytest.fixture
def own_pool(monkeypatch):
    for name in ("_idle", "_reserved", "_templates", "_processes"):
        monkeypatch.setattr(pool, name, [])
    monkeypatch.setattr(pool, "_prepared", {})
    yield
    for connection in [*pool._idle, *pool._reserved, *pool._templates]:
        connection.close()
    for process in pool._processes:
        process.wait(30)


def plan(folder, config=CONFIG):
    return pool.ask(str(folder.write("config.yaml", config).path), {"plan": {"path": "config.yaml"}})["plan"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_the_process_that_forks_has_no_threads(folder, own_pool):
    plan(folder)
    [template] = pool._processes
    assert psutil.Process(template.pid).num_threads() == 1


def test_where_forking_is_unsafe_no_process_forks_or_is_passed_a_socket(folder, own_pool, monkeypatch):
    monkeypatch.setattr(pool, "CAN_FORK", False)
    monkeypatch.delattr(pool.socket, "send_fds")
    assert (folder / plan(folder)).exists()
    [worker] = pool._processes
    assert not psutil.Process(worker.pid).children()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_worker_that_prepares_for_a_new_fit_is_kept_for_it_and_gives_the_same_bytes(folder, own_pool, monkeypatch):
    monkeypatch.setattr(pool, "CAN_PREPARE", True)
    folder.write("d.csv", "x,y\n1,2\n2,3\n3,5\n4,4\n5,7\n")
    jobs = Plan.load(Path(folder / plan(folder, SAMPLED))).jobs
    [planner], [prepared] = pool._idle, pool._reserved
    pool.ask(str(folder.path), {"job": vars(jobs["data/d"])})
    assert (pool._idle, pool._reserved) == ([planner], [prepared])

    pool.ask(str(folder.path), {"job": vars(jobs["fit/m"])})
    assert (pool._idle, pool._reserved) == ([planner, prepared], [])
    draws = (folder / "results/draws/m.nc").read_bytes()
    pool._idle.pop().close()
    pool.ask(str(folder.path), {"job": vars(jobs["fit/m"])})
    assert (folder / "results/draws/m.nc").read_bytes() == draws


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_while_one_worker_plans_another_prepares_for_the_gallery_and_is_given_it(folder, own_pool, monkeypatch):
    monkeypatch.setattr(pool, "CAN_PREPARE", True)
    folder.write("config.yaml", CONFIG)
    path = pool.ask(str(folder.path), {"plan": {"path": "config.yaml"}}, next_stage="gallery")["plan"]
    prepared, planner = pool._idle
    pool.ask(str(folder.path), {"gallery": path})
    assert pool._idle == [planner, prepared]
    assert (folder / "results/index.html").exists()


def test_no_worker_prepares_for_a_fit_that_is_exact(folder, own_pool, monkeypatch):
    monkeypatch.setattr(pool, "CAN_PREPARE", True)
    plan(folder)
    assert not pool._reserved
