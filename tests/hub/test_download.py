"""`hf:owner/name`, against a hub and a file store of the test's own on loopback."""

import email.utils
import json
import os
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub
import pytest

from harness import cognate, write_config
from mock_hub import COMMIT, WEIGHTS, Hub, address, files_in
from released import hugging_face_model
from tuning import DOCSTRINGS, NAMES, TYPES, TYPING, finetune


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    hugging_face_model(folder, "Roberta")
    return files_in(folder)


@pytest.fixture
def hub(files, tmp_path):
    with Hub(dict(files), tmp_path) as hub:
        yield hub


def cached(cache, name):
    return huggingface_hub.try_to_load_from_cache("owner/tiny", name, cache_dir=cache)


@pytest.mark.parametrize(
    ("variable", "cache"),
    [
        (None, ".cache/huggingface/hub"),
        ("XDG_CACHE_HOME", "x/huggingface/hub"),
        ("HF_HOME", "x/hub"),
        ("HF_HUB_CACHE", "x"),
    ],
)
def test_the_cache_is_hugging_faces_own(hub, tmp_path, variable, cache):
    variables = {variable: tmp_path / "x"} if variable else {}
    assert f"downloading {WEIGHTS}" in hub.run("inspect", "hf:owner/tiny", **variables).stderr
    for name, content in hub.files.items():
        with open(cached(tmp_path / cache, name), "rb") as file:
            assert file.read() == content
    assert not huggingface_hub.scan_cache_dir(tmp_path / cache).warnings
    hub.run("inspect", "hf:owner/tiny", **variables)
    assert [request[0] for request in hub.requests] == ["HEAD"]


def test_offline_and_a_hub_that_is_down(hub):
    assert "HF_HUB_OFFLINE" in hub.run("inspect", "hf:owner/tiny", HF_HUB_OFFLINE="1", status=2).stderr
    assert not hub.requests
    hub.status = 503
    assert "HTTP status 503" in hub.run("inspect", "hf:owner/tiny", status=1).stderr
    hub.status = None
    assert "downloading" not in hub.run("inspect", "hf:owner/tiny", HF_HUB_DISABLE_PROGRESS_BARS="1").stderr
    hub.status = 503
    assert "the copy in the cache is used" in hub.run("inspect", "hf:owner/tiny").stderr
    hub.run("inspect", f"hf:owner/tiny@{COMMIT}", HF_HUB_OFFLINE="true")
    assert not hub.requests


def test_a_new_commit_reuses_what_has_not_changed(hub):
    hub.run("inspect", "hf:owner/tiny")
    hub.commit = "1" * 40
    hub.files["config.json"] = hub.files["config.json"].replace(b'"gelu"', b'"relu"')
    assert "relu" in hub.run("inspect", "hf:owner/tiny").stdout
    assert [path.split("/")[-1] for method, path, *_ in hub.requests if method == "GET"] == ["config.json"]


def test_the_token_goes_to_the_hub_alone(hub, tmp_path):
    (tmp_path / "token").write_text("from-file\n")
    for variables, sent in [
        ({"HF_TOKEN": "from-variable"}, "Bearer from-variable"),
        ({}, "Bearer from-file"),
        ({"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}, None),
    ]:
        hub.run("inspect", "hf:old/tiny", HF_HOME=tmp_path, HF_HUB_CACHE=tmp_path / str(sent), **variables)
        assert {(path == "/blob", token) for _, path, token, _ in hub.requests} == {(False, sent), (True, None)}


def test_a_broken_download_is_continued(hub, tmp_path):
    hub.most_bytes = len(hub.files[WEIGHTS]) // 3 + 1
    hub.run("inspect", "hf:owner/tiny", HF_HUB_CACHE=tmp_path)
    ranges = [asked for _, path, _, asked in hub.requests if path == "/blob"]
    assert ranges == [None, f"bytes={hub.most_bytes}-", f"bytes={2 * hub.most_bytes}-"]
    with open(cached(tmp_path, WEIGHTS), "rb") as file:
        assert file.read() == hub.files[WEIGHTS]


def test_refusals(hub):
    assert "HF_TOKEN" in hub.run("inspect", "hf:owner/other", status=2).stderr
    for name in ("hf:", "hf:../tiny", "hf:a/b/c", "hf:a b", "hf:owner/tiny@../x"):
        assert "write hf:owner/name" in hub.run("inspect", name, status=2).stderr
    hub.tag = "../outside"
    assert "ETag" in hub.run("inspect", "hf:owner/tiny", status=1).stderr
    hub.tag = None
    hub.files["config.json"] = b'{"model_type": "t5"}'
    assert "architecture t5" in hub.run("inspect", "hf:owner/tiny", status=2).stderr
    assert not any(WEIGHTS in path for _, path, *_ in hub.requests)


def test_a_config_takes_an_address(hub, tmp_path):
    config = write_config(tmp_path / "run", {"init": "hf:owner/tiny", "data.max_length": 64})
    assert "from hf:owner/tiny" in hub.run("pretrain", config, "--set", "data.tokenizer=hf:owner/tiny").stderr


def waits(done):
    return [float(seconds) for seconds in re.findall(r"trying again in (\S+) s", done.stderr)]


def unfinished(cache):
    return list(cache.rglob("*.incomplete"))


@pytest.mark.parametrize(("method", "end"), [("HEAD", "main/config.json"), ("HEAD", WEIGHTS), ("GET", "/blob")])
def test_each_request_gets_five_tries_with_doubling_waits(hub, tmp_path, method, end):
    faults = [(method, end, status, {}) for status in (408, 429, None, 500, 503)]
    hub.faults = list(faults)
    done = hub.run("inspect", "hf:owner/tiny", HF_HUB_CACHE=tmp_path / "first", status=1)
    assert "HTTP status 503" in done.stderr
    assert waits(done) == [0.001, 0.002, 0.004, 0.008]
    hub.faults = faults[:4]
    assert len(waits(hub.run("inspect", "hf:owner/tiny", HF_HUB_CACHE=tmp_path / "second"))) == 4


def test_the_first_wait_is_a_second(hub):
    hub.faults = [("HEAD", "", 503, {})]
    assert waits(hub.run("inspect", "hf:owner/tiny", COGNATE_RETRY_SECONDS="")) == [1]
    assert "0 to 30" in hub.run("inspect", "hf:owner/tiny", COGNATE_RETRY_SECONDS="soon", status=2).stderr


def test_the_hub_says_how_long_to_wait(hub):
    hub.faults = [("HEAD", "", 429, {"Retry-After": 3600})]
    assert "a wait of 3600 s" in hub.run("inspect", "hf:owner/tiny", status=1).stderr
    assert len(hub.requests) == 1
    hub.faults = [
        ("HEAD", "", 429, {"Retry-After": 0}),
        ("HEAD", "", 503, {"Retry-After": email.utils.formatdate(0, usegmt=True)}),
        ("HEAD", WEIGHTS, 429, {"RateLimit": '"resolvers";r=0;t=0'}),
        ("GET", "/blob", 429, {"Retry-After": 1}),
    ]
    assert waits(hub.run("inspect", "hf:owner/tiny")) == [0, 0, 0, 1]


def test_nothing_is_waited_for_without_a_connection_or_with_a_cached_copy(hub, tmp_path):
    hub.run("inspect", "hf:owner/tiny")
    hub.status = 503
    assert not waits(hub.run("inspect", "hf:owner/tiny"))
    hub.front.shutdown()
    hub.front.server_close()
    for status, variables, message in [(0, {}, "the cache is used"), (1, {"HF_HOME": tmp_path / "x"}, "the network")]:
        done = hub.run("inspect", "hf:owner/tiny", status=status, **variables)
        assert message in done.stderr
        assert not waits(done)


def test_a_cache_that_is_not_whole_is_completed_after_a_passing_fault(hub):
    hub.faults = [("GET", "/blob", 403, {})]
    hub.run("inspect", "hf:owner/tiny", status=1)
    hub.faults = [("HEAD", "", 503, {})]
    assert f"downloading {WEIGHTS}" in hub.run("inspect", "hf:owner/tiny").stderr


def test_a_mirror_that_redirects_keeps_the_token_to_itself(hub, tmp_path):
    hub.run("inspect", "hf:old/tiny", HF_ENDPOINT=address(hub.mirror), HF_TOKEN="mine")
    seen = {(method, path.startswith("/mirror"), token) for method, path, token, _ in hub.requests}
    assert seen == {(method, *rest) for method in ("HEAD", "GET") for rest in [(True, "Bearer mine"), (False, None)]}
    hub.faults = [("HEAD", "", 307, {"Location": "again"})] * 11
    assert "without end" in hub.run("inspect", "hf:owner/tiny", status=1).stderr


@pytest.mark.parametrize("names_commit", [True, False])
def test_a_repository_with_only_a_tokenizer(hub, tmp_path, names_commit):
    hub.files, hub.names_commit_of_missing = {"tokenizer.json": hub.files["tokenizer.json"]}, names_commit
    config = write_config(tmp_path / "run", {"data.tokenizer": "hf:owner/tiny"})
    hub.run("plan", config)
    hub.run("pretrain", config, HF_HUB_OFFLINE="1")
    facts = json.loads(cognate("inspect", tmp_path / "run", "--json").stdout)
    assert (facts["tokenizer"], facts["vocab_size"]) == ("bpe", 600)
    assert "is not a model" in hub.run("inspect", "hf:owner/tiny", status=2).stderr


def test_a_model_in_a_subfolder(hub, tmp_path):
    parts = [
        {"path": f"{i}_{kind}", "type": f"sentence_transformers.models.{kind}"}
        for i, kind in enumerate(["Transformer", "Pooling"])
    ]
    hub.files = {f"0_Transformer/{name}": content for name, content in hub.files.items()}
    hub.files |= {"modules.json": json.dumps(parts).encode(), "1_Pooling/config.json": b'{"pooling_mode": "cls"}'}
    for variables in ({}, {"HF_HUB_OFFLINE": "1"}):
        done = hub.run("inspect", "hf:owner/tiny", "--json", "--tokenizer", "hf:owner/tiny", **variables)
        assert json.loads(done.stdout)["pooling"] == "cls"


def test_settings_that_the_cache_lacks_are_announced(hub, tmp_path):
    hub.files["modules.json"] = b'[{"path": "", "type": "sentence_transformers.models.Transformer"}]'
    hub.files["config_sentence_transformers.json"] = b'{"prompts": {"query": "q: "}}'
    command = ["export", "hf:owner/tiny", "--format=huggingface", "-o", tmp_path / "out"]
    assert "warning" not in hub.run(*command, HF_HUB_CACHE=tmp_path).stderr
    assert "q: " in (tmp_path / "out" / "config_sentence_transformers.json").read_text()
    os.remove(cached(tmp_path, "config_sentence_transformers.json"))
    assert "which the cache lacked" in hub.run(*command, HF_HUB_CACHE=tmp_path, HF_HUB_OFFLINE="1").stderr


@pytest.mark.parametrize(("settings", "data"), [(NAMES, DOCSTRINGS), (TYPING, TYPES)], ids=["decoder", "head"])
def test_a_fine_tuned_export_comes_with_its_head(hub, tmp_path, quick, settings, data):
    finetune(tmp_path / "run", {**settings, **quick})
    cognate("export", tmp_path / "run", "-o", tmp_path / "export")
    hub.files = files_in(tmp_path / "export")
    assert hub.run("predict", "hf:owner/tiny", data).stdout == cognate("predict", tmp_path / "run", data).stdout


@pytest.mark.parametrize("kind", ["pytorch", "onnx", "huggingface"])
def test_an_export_of_any_format_is_served(hub, tmp_path, trained, kind):
    cognate("export", trained, "--format", kind, "-o", tmp_path / "export")
    hub.files = files_in(tmp_path / "export")
    hub.run("export", "hf:owner/tiny", "-o", tmp_path / "back")
    cognate("export", trained, "-o", tmp_path / "direct")
    assert files_in(tmp_path / "back") == files_in(tmp_path / "direct")


def test_a_later_process_continues_a_download(hub, tmp_path):
    hub.most_bytes = 1000
    hub.before_weights = lambda: hub.faults.append(("GET", "/blob", 403, {}))
    hub.run("inspect", "hf:owner/tiny", HF_HUB_CACHE=tmp_path, status=1)
    (ours,) = unfinished(tmp_path)
    theirs = ours.with_name(ours.name.split(".")[0] + ".incomplete")
    theirs.write_bytes(b"?" * 2000)
    hub.most_bytes, hub.before_weights = None, lambda: None
    hub.run("inspect", "hf:owner/tiny", HF_HUB_CACHE=tmp_path)
    assert [asked for _, path, _, asked in hub.requests if path == "/blob"] == ["bytes=1000-"]
    with open(cached(tmp_path, WEIGHTS), "rb") as file:
        assert file.read() == hub.files[WEIGHTS]
    assert unfinished(tmp_path) == [theirs]


@pytest.mark.parametrize("result", ["0", "(errno = ENOSYS, -1)"], ids=["always succeeds", "fails"])
def test_downloads_at_once_where_flock_does_not_work(hub, tmp_path, result):
    source = f"#include <errno.h>\nint flock(int file, int how) {{ return {result}; }}"
    library = tmp_path / "flock.so"
    compiler = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(compiler, input=source, text=True, check=True)
    seen = []
    hub.before_weights = threading.Barrier(3, lambda: seen.extend(unfinished(tmp_path)), timeout=60).wait
    with ThreadPoolExecutor(3) as pool:
        variables = {"HF_HUB_CACHE": tmp_path, "LD_PRELOAD": library}
        list(pool.map(lambda _: hub.run("inspect", "hf:owner/tiny", **variables), range(3)))
    assert len(seen) == 3
    assert not unfinished(tmp_path)
    with open(cached(tmp_path, WEIGHTS), "rb") as file:
        assert file.read() == hub.files[WEIGHTS]
