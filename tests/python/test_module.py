import json
import os
import subprocess
import sys
import textwrap
import typing

import numpy as np
import pytest

from harness import FUNCTIONS, cognate, read_rows, write_rows


@pytest.fixture
def python(tmp_path, pip_installed, trained):
    """Runs a script in a new Python."""
    start = f"""
        import json, os, pytest, signal, threading, cognate, numpy as np
        encoder_path = {str(trained)!r}
        encoder = cognate.Encoder.load(encoder_path, device="cpu")
    """

    def run(script):
        command = [sys.executable, "-W", "error", "-c", textwrap.dedent(start) + textwrap.dedent(script)]
        environment = {**os.environ, "PYTHONPATH": str(pip_installed)}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_it_gives_what_the_command_gives(tmp_path, trained, python):
    programs = [row["code"] for row in read_rows(FUNCTIONS)] + [f"é\0 {i}" for i in range(1100)]
    corpus = write_rows(tmp_path / "rows.jsonl", [{"code": code} for code in programs])
    variants = python("""
        programs = [json.loads(line)["code"] for line in open("rows.jsonl")]
        np.save("python.npy", encoder.embed(iter(programs), pool="max"))
        assert encoder.embed([]).shape == (0, 16)
        print(json.dumps([cognate.augment(programs[0], "javascript", seed) for seed in (3, 4)]))
    """)
    cognate("embed", trained, corpus, "--pool", "max", "-o", tmp_path / "command.npy")
    assert np.load(tmp_path / "python.npy").dtype == np.float32
    np.testing.assert_allclose(np.load(tmp_path / "python.npy"), np.load(tmp_path / "command.npy"), atol=1e-5)
    first = write_rows(tmp_path / "first.jsonl", [{"code": programs[0], "language": "javascript"}])
    assert json.loads(variants) == [json.loads(cognate("augment", first, "--seed", s).stdout)[1:] for s in (3, 4)]


def test_bad_input_is_an_exception_and_the_encoder_lives_on(python):
    shape = python("""
        for error, match, call in [
            (ValueError, "does not exist", lambda: cognate.Encoder.load("nowhere")),
            (ValueError, "no pooling called", lambda: encoder.embed(["a"], pool="median")),
            (TypeError, "for one program", lambda: encoder.embed("a")),
            (TypeError, "must be a str", lambda: encoder.embed([None])),
            (ValueError, "klingon", lambda: cognate.augment("a", "klingon", 0)),
            (UserWarning, "only the transforms on text", lambda: cognate.augment("def (((", "python", 0)),
        ]:
            with pytest.raises(error, match=match):
                call()
        print(encoder.embed(["a", "", "\\ud800"]).shape)
    """)
    assert shape == "(3, 16)\n"


def test_other_threads_run_during_a_call(python):
    """The call blocks on a pipe that only another thread of the same Python opens."""
    assert "tokenizer" in python("""
        os.mkfifo("pipe")
        def feed():
            with open("pipe", "w") as pipe:
                pipe.write("no tokenizer")
        threading.Timer(1, feed).start()
        with pytest.raises(ValueError, match="not a SentencePiece model") as caught:
            cognate.Encoder.load(encoder_path, tokenizer="pipe")
        print(caught.value)
    """)


def test_threads_and_forked_workers_get_the_same_answers(python):
    assert "same" in python("""
        from concurrent.futures import ThreadPoolExecutor
        import multiprocessing, warnings
        def vary(seed):
            return cognate.augment("function f(a) { let b = a + 1; return b; }", "javascript", seed)
        def work(seed):
            return encoder.embed(vary(seed))
        expected = list(map(work, range(12)))
        np.testing.assert_allclose(list(ThreadPoolExecutor(4).map(work, range(12))), expected, atol=1e-5)
        warnings.simplefilter("ignore")  # that a process with threads forks
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(vary, range(12)) == list(map(vary, range(12)))
            np.testing.assert_allclose(pool.map(work, range(12)), expected, atol=1e-5)
        np.testing.assert_allclose(work(0), expected[0], atol=1e-5)
        print("same")
    """)


def test_the_stubs_match_the_module(tmp_path, api, pip_installed):
    assert all(typing.get_type_hints(one) for one in (api.pretrain, api.evaluate, api.clones, api.Encoder.load))
    pytest.importorskip("mypy")
    (tmp_path / "use.py").write_text("import cognate\nreveal_type(cognate.augment('a', 'c', 1))\n")
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(pip_installed)}, "capture_output": True}
    assert b"list[" in subprocess.run([sys.executable, "-m", "mypy", "use.py"], **options).stdout
    (tmp_path / "aliases").write_text(r"cognate\._(types\..*|adapters\.Vectors|worker\.OnStep)")  # which it misjudges
    checked = subprocess.run([sys.executable, "-m", "mypy.stubtest", "cognate", "--allowlist=aliases"], **options)
    assert checked.returncode == 0, checked.stdout


def test_the_precision_can_be_chosen(python):
    python("""
        rounded = cognate.Encoder.load(encoder_path, device="cpu", precision="bf16").embed(["f(x)"])
        assert 0 < np.abs(rounded - encoder.embed(["f(x)"])).max() < 0.1
        with pytest.raises(ValueError, match="use fp32"):
            cognate.Encoder.load(encoder_path, precision="fp8")
    """)


def test_an_encoder_works_beside_any_torch_and_after_an_interruption(tmp_path, python):
    (tmp_path / "torch.py").write_text("raise ImportError")
    python("""
        expected = encoder.embed(["f(x)"])
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            encoder.embed(iter(lambda: "f(x) " * 50, None))
        assert (encoder.embed(["f(x)"]) == expected).all()
    """)
