"""How ranks are started, and how a job ends when one of them fails."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import (
    BIN,
    FUNCTIONS,
    ROOT,
    SOURCE,
    checkpoints,
    cognate,
    final_tensors,
    free_port,
    metrics,
    pretrain,
    read_rows,
    wait_until,
    write_config,
    write_rows,
)

TWO = {"run.threads": 1, "run.ranks": 2, "train.steps": 40, "checkpoint.every": 5}
ENDLESS = {"train.steps": 10**6, "optimizer.schedule": "constant"}


@pytest.fixture(scope="module")
def expected(tmp_path_factory, quick):
    run = tmp_path_factory.mktemp("two") / "run"
    pretrain(run, {**quick, **TWO, "optimizer.schedule": "constant"})
    return final_tensors(run)


@pytest.fixture
def settings(quick):
    return {**quick, **TWO, "optimizer.schedule": "constant"}


@contextlib.contextmanager
def running(command, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as job:
        try:
            yield job
        finally:
            job.kill()


def as_rank(config, rank, port, ranks=2):
    command = [BIN / "cognate", "pretrain", config]
    return running(command, RANK=rank, WORLD_SIZE=ranks, MASTER_ADDR="127.0.0.1", MASTER_PORT=port)


def ranks_of(job):
    """The process of each rank. A kernel may lack the list of children, so every process is asked for its parent."""
    found = {}
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"\nPPid:\t{job.pid}\n" in status.read_text():
                found[int(re.search(rb"\0RANK=(\d+)", b"\0" + status.with_name("environ").read_bytes())[1])] = (
                    status.parent
                )
    return found


def is_gone(process):
    with contextlib.suppress(OSError):
        return "State:\tZ" in (process / "status").read_text()
    return True


def listening_addresses(process):
    own = {os.readlink(link) for link in (process / "fd").iterdir() if link.is_socket()}
    rows = [line.split() for table in (process / "net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    return {row[1].split(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own}


@pytest.mark.parametrize(("victim", "blow"), [(1, "SIGKILL"), (0, "SIGKILL"), (1, "SIGSTOP"), (0, "SIGSTOP")])
def test_a_lost_rank_ends_the_job_and_resume_is_exact(tmp_path, settings, victim, blow):
    run = tmp_path / "run"
    config = write_config(run, {**settings, **ENDLESS, "run.timeout": 5})
    with running([BIN / "cognate", "pretrain", config]) as job:
        wait_until(lambda: checkpoints(run), job)
        ranks = ranks_of(job)
        assert [listening_addresses(ranks[rank]) for rank in (0, 1)] == [{"0100007F"}] * 2
        os.kill(int(ranks[victim].name), signal.Signals[blow])
        log = job.communicate(timeout=120)[1]
    assert job.returncode == 1
    assert set(re.findall(r"rank (\d) (?:was ended|has died)", log)) == {str(victim)}, log
    assert all(map(is_gone, ranks.values()))
    if blow == "SIGKILL":
        steps = metrics(run, "step")[-1][0] + 10
        cognate("resume", run, "--set", f"train.steps={steps}")
        pretrain(tmp_path / "whole", {**settings, "train.steps": steps})
        assert final_tensors(run) == final_tensors(tmp_path / "whole")


def test_a_program_with_a_run_outlives_a_lost_rank(tmp_path, settings):
    config = write_config(tmp_path / "run", {**settings, **ENDLESS, "run.timeout": 5})
    place = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port())}
    with running([BIN / "train_one", config], RANK=1, **place) as other:
        environment = {**os.environ, "RANK": "0", **place}
        with subprocess.Popen([BIN / "train_one", config], env=environment, stdout=subprocess.PIPE, text=True) as first:
            wait_until(lambda: checkpoints(tmp_path / "run"), first)
            other.kill()
            printed = first.communicate(timeout=120)[0]
    assert first.returncode == 3 and "caught told that rank 1 has died or does not answer" in printed


def test_a_rank_that_hangs_in_its_work_is_named(tmp_path, settings):
    log = pretrain(tmp_path / "run", {**settings, "run.ranks": 3, "run.timeout": 5}, fault="stall 2 3", status=1).stderr
    assert "rank 2 has stalled" in log


@pytest.mark.parametrize("target", ["launcher", "rank 1"])
def test_a_stop_signal_is_agreed(tmp_path, settings, target):
    run = tmp_path / "run"
    with running([BIN / "cognate", "pretrain", write_config(run, {**settings, **ENDLESS})]) as job:
        wait_until(lambda: checkpoints(run), job)
        os.kill(job.pid if target == "launcher" else int(ranks_of(job)[1].name), signal.SIGTERM)
        log = job.communicate(timeout=120)[1]
    (last,) = metrics(run, "step")[-1]
    assert (job.returncode, checkpoints(run)[-1].name) == (1, f"step-{last:08}")
    assert f"stopped after step {last}" in log
    assert "error" not in log


def test_no_rank_outlives_a_killed_launcher(tmp_path, settings):
    run = tmp_path / "run"
    with running([BIN / "cognate", "pretrain", write_config(run, {**settings, **ENDLESS})]) as job:
        wait_until(lambda: checkpoints(run), job)
        ranks = ranks_of(job)
        job.kill()
        job.communicate(timeout=120)  # ends when the last rank closes the pipe
    assert len(ranks) == 2


def test_ranks_name_their_differences(tmp_path, settings):
    cognate("tokenizer", SOURCE, "--vocab-size", 500, "-o", tmp_path / "other.model")
    other_corpus = write_rows(tmp_path / "other.jsonl", read_rows(FUNCTIONS)[1:])
    for change, named in [
        ({"optimizer.lr": 0.5}, ["optimizer.lr is 0.001 on rank 0, but 0.5 on rank 1"]),
        ({"data.tokenizer": tmp_path / "other.model", "data.train": other_corpus}, ["the tokenizer", "the corpus"]),
    ]:
        port = free_port()
        with (
            as_rank(write_config(tmp_path / "first", settings), 0, port) as first,
            as_rank(write_config(tmp_path / "second", settings | change), 1, port) as second,
        ):
            log = first.communicate(timeout=120)[1]
            assert (first.returncode, second.wait(120) > 0) == (2, True)
        assert all(name in log for name in named), log


def test_a_rank_that_never_comes_is_named(tmp_path, settings):
    with as_rank(write_config(tmp_path / "run", {**settings, "run.timeout": 1}), 0, free_port()) as first:
        assert "rank 1 did not join" in first.communicate(timeout=120)[1]


def torchrun(*command):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    subprocess.run([*launcher, f"--master-port={free_port()}", "--no-python", *command], check=True, timeout=120)


def test_torchrun(tmp_path, settings, expected):
    torchrun(BIN / "cognate", "pretrain", write_config(tmp_path / "run", {**settings, "run.ranks": None}))
    assert final_tensors(tmp_path / "run") == expected


def test_a_program_makes_one_run_after_another_under_torchrun(tmp_path, settings, expected):
    runs = [tmp_path / "first", tmp_path / "second"]
    torchrun(BIN / "train_one", *(write_config(run, {**settings, "run.ranks": None}) for run in runs))
    assert [final_tensors(run) for run in runs] == [expected, expected]


def test_the_slurm_script_saves_requeues_and_resumes(tmp_path, settings):
    """Slurm is stood in for by scripts that set its variables."""
    tools, run = tmp_path / "bin", tmp_path / "run"
    tools.mkdir()
    (tools / "scontrol").write_text(f'#!/bin/sh\necho "$*" > {tmp_path}/asked\n')
    (tools / "scancel").write_text(f"#!/bin/sh\nkill -TERM $(cat {tmp_path}/first)\n")
    (tools / "srun").write_text(
        '#!/bin/sh\nshift\nexport SLURM_STEP_NUM_TASKS=2 SLURM_STEP_NODELIST=node\nSLURM_PROCID=1 "$@" &\n'
        f'echo $$ > {tmp_path}/first\nSLURM_PROCID=0 exec "$@"\n'
    )
    for tool in tools.iterdir():
        tool.chmod(0o755)
    command = ["bash", ROOT / "scripts" / "slurm.sbatch", write_config(run, {**settings, **ENDLESS}), run]
    slurm = {"PATH": f"{tools}:{os.environ['PATH']}", "COGNATE": BIN / "cognate", "SLURM_JOB_ID": 7}
    with running(command, **slurm, MASTER_PORT=free_port()) as job:
        wait_until(lambda: checkpoints(run), job)
        job.send_signal(signal.SIGUSR1)
        assert "stopped after step" in job.communicate(timeout=120)[1]
    assert (tmp_path / "asked").read_text() == "requeue 7\n"
    steps = metrics(run, "step")[-1][0] + 3
    with running([*command, f"--set=train.steps={steps}"], **slurm, MASTER_PORT=free_port()) as job:
        assert "resuming from" in job.communicate(timeout=120)[1]
    assert (job.returncode, metrics(run, "step")[-1]) == (0, (steps,))


@contextlib.contextmanager
def two_hosts():
    """Two network namespaces, joined by one cable and to nothing else."""
    names = [f"cognate{os.getpid()}-{n}" for n in range(2)]
    commands = [f"netns add {name}" for name in names]
    commands.append(f"link add cable netns {names[0]} type veth peer name cable netns {names[1]}")
    for n, name in enumerate(names):
        commands += [
            f"-n {name} {rest}"
            for rest in (f"addr add 192.0.2.{n + 1}/24 dev cable", "link set cable up", "link set lo up")
        ]
    if shutil.which("ip") is None:
        pytest.skip("no `ip` command")
    try:
        if any(subprocess.run(["ip", *command.split()], capture_output=True).returncode for command in commands):
            pytest.skip("network namespaces cannot be made here")
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


def test_two_hosts_that_share_no_files(tmp_path, settings, expected):
    with two_hosts() as hosts, contextlib.ExitStack() as stack:
        jobs = []
        for rank, host in enumerate(hosts):
            own_copy = shutil.copy(FUNCTIONS, tmp_path / f"corpus{rank}.jsonl")
            config = write_config(tmp_path / f"run{rank}", {**settings, "data.train": own_copy})
            command = ["ip", "netns", "exec", host, BIN / "cognate", "pretrain", config]
            place = {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": 2, "MASTER_ADDR": "192.0.2.1"}
            jobs.append(stack.enter_context(running(command, **place)))
        logs = [job.communicate(timeout=120)[1] for job in jobs]
    assert [job.returncode for job in jobs] == [0, 0], logs
    assert final_tensors(tmp_path / "run0") == expected
    assert not (tmp_path / "run1").exists()
