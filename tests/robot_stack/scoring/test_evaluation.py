import html
import json
import os
import re
import shlex
import signal
from dataclasses import replace
from functools import partial

import pytest

from robot_stack.parallel import run_jobs
from robot_stack.scoring.episodes import cause_of_failure

STILL, UPRIGHT, FALLEN = ({"moved": moved, "tilt_deg": tilt} for moved, tilt in ((0, 0), (0.5, 1), (0.5, 90)))


@pytest.mark.parametrize(
    ("outcome", "on_tray", "target", "other", "cause"),
    [
        ("delivered", ["target"], UPRIGHT, STILL, None),
        ("delivered", ["other"], STILL, UPRIGHT, "wrong object"),
        ("delivered", [], UPRIGHT, STILL, "false delivery"),
        ("delivered", ["target"], FALLEN, STILL, "false delivery"),
        ("delivered", ["target"], UPRIGHT, {"moved": 0.03, "tilt_deg": 0}, "disturbed"),
        ("lost", [], STILL, STILL, "lost"),
    ],
)
def test_the_verdict_comes_from_the_truth(outcome, on_tray, target, other, cause):
    truth = {"delivered": on_tray, "objects": {"target": target, "other": other}, "touched_obstacle": False}
    assert cause_of_failure(outcome, ("delivered",), truth) == cause


def test_touching_an_obstacle_is_a_failure_even_if_the_object_arrives():
    truth = {"delivered": ["target"], "objects": {"target": UPRIGHT}, "touched_obstacle": True}
    assert cause_of_failure("delivered", ("delivered",), truth) == "contact"


def test_a_robot_of_ones_own_is_refused_with_the_reason(command):
    done = command("evaluate", "--robot", "examples.own_robot:make")
    assert (done.returncode, "cannot do for your own Robot" in done.stderr) == (2, True)


def test_an_evaluation_resumes_and_its_failures_can_be_repeated(command, tmp_path):
    (tmp_path / "blind.yaml").write_text("sensors: {depth_holes: 1}")
    options = "evaluate", "cup", "--objects", 1, "--scene", "blind.yaml", "--report", "out", "--json", "--jobs", 1
    first = command(*options, "--episodes", 1, cwd=tmp_path).stdout
    journal = tmp_path / "out/episodes.jsonl"
    journal.write_text(journal.read_text() + '\n{"key": "cut sh')
    both = command(*options, "--episodes", 2, cwd=tmp_path).stdout
    assert both.startswith(first)
    assert journal.read_text().count('fault", "reason') == 2
    line = re.search(r"<td>(robot-stack fetch.*?)</td>", (tmp_path / "out/evaluation.html").read_text())[1]
    repeated = json.loads(command(*shlex.split(html.unescape(line))[1:], "--json").stdout)
    assert (repeated["outcome"], repeated["reason"]) == ("fault", json.loads(first)["reason"])


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        yield local.scheduler_address


def test_workers_need_no_shared_disk_and_give_the_same_verdicts(cluster, tmp_path):
    import trimesh

    from robot_stack import Library
    from robot_stack.scoring.evaluation import evaluate
    from robot_stack.scoring.scene_sampler import SceneSampler, Stock

    (tmp_path / "box").mkdir()
    trimesh.creation.box([0.04, 0.1, 0.15]).export(mesh := tmp_path / "box/mine.obj")
    episodes = SceneSampler(Stock.from_folder(tmp_path)).episodes(["box"], 2, seed=0)
    mesh.unlink()
    here, there = (
        [replace(verdict, wall_seconds=0) for verdict in evaluate(episodes, Library(), jobs=1, scheduler=address)]
        for address in (None, cluster)
    )
    assert here == there
    assert [verdict.cause for verdict in here] == [None, None]


def dying_once(marker):
    def square(marker, number):
        if number == 3 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    return partial(square, marker)


def test_a_worker_keeps_what_its_function_loads_until_the_run_ends():
    def count(seen, _):
        seen.append(None)
        return len(seen)

    counting = partial(count, [])
    for _ in range(2):
        counts = list(run_jobs(counting, range(6), jobs=2))
        assert min(counts) == 1 and max(counts) >= 3


def test_a_killed_process_costs_no_job(tmp_path):
    assert list(run_jobs(dying_once(tmp_path / "died"), range(6), jobs=2)) == [0, 1, 4, 9, 16, 25]
    assert (tmp_path / "died").exists()


def test_a_killed_cluster_worker_costs_no_job(cluster, tmp_path):
    assert list(run_jobs(dying_once(tmp_path / "died"), range(6), scheduler=cluster)) == [0, 1, 4, 9, 16, 25]
    assert (tmp_path / "died").exists()
