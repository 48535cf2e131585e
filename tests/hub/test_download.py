"""`hf:owner/name`, against a hub and a file store of the test's own on loopback."""

import hashlib
import http.server
import os
import threading

import huggingface_hub
import pytest

from harness import cognate, write_config
from released import hugging_face_model

COMMIT = "c0ffee" + "0" * 34
WEIGHTS = "model.safetensors"


class Handler(http.server.BaseHTTPRequestHandler):
    """As the real hub, it redirects for weights to another server, and within itself for an old name."""

    def log_message(self, *_):
        pass

    def reply(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        hub = self.server.hub
        at_store = self.server is hub.store
        hub.requests.append((self.command, self.path, self.headers["Authorization"], self.headers["Range"]))
        if self.path.startswith("/old/"):
            return self.reply(307, {"Location": self.path.replace("/old/", "/owner/")})
        if hub.status or not (at_store or self.path.startswith("/owner/tiny/resolve/")):
            return self.reply(hub.status or 401, {})
        name = WEIGHTS if at_store else self.path.split("/", 5)[5]
        if name not in hub.files:
            return self.reply(404, {"X-Repo-Commit": hub.commit})
        content = hub.files[name]
        tag = hub.tag or hashlib.sha256(content).hexdigest()
        if name == WEIGHTS and not at_store:
            store = f"http://127.0.0.1:{hub.store.server_port}/blob"
            linked = {"X-Linked-Etag": f'"{tag}"', "X-Linked-Size": len(content)}
            return self.reply(302, {"Location": store, "X-Repo-Commit": hub.commit, **linked})
        start = int(self.headers["Range"][6:-1]) if self.headers["Range"] else 0
        headers = {"ETag": f'W/"{tag}"', "X-Repo-Commit": hub.commit, "Content-Length": len(content) - start}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        self.reply(206 if start else 200, headers)
        if self.command == "GET":
            self.wfile.write(content[start:][: hub.most_bytes if at_store else None])

    do_HEAD = do_GET


class Hub:
    def __init__(self, files, home):
        self.files, self.home, self.requests = files, home, []
        self.commit, self.status, self.tag, self.most_bytes = COMMIT, None, None, None
        self.front, self.store = (http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2))
        for server in (self.front, self.store):
            server.hub = self
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def run(self, *arguments, status=0, **variables):
        self.requests.clear()
        ours = {"HF_ENDPOINT": f"http://127.0.0.1:{self.front.server_port}/", "HOME": self.home, **variables}
        return cognate(*arguments, status=status, env={"PATH": os.environ["PATH"], **ours})


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    hugging_face_model(folder, "Roberta")
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def hub(files, tmp_path):
    hub = Hub(dict(files), tmp_path)
    yield hub
    for server in (hub.front, hub.store):
        server.shutdown()
        server.server_close()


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
    for address in ("hf:", "hf:../tiny", "hf:a/b/c", "hf:a b", "hf:owner/tiny@../x"):
        assert "write hf:owner/name" in hub.run("inspect", address, status=2).stderr
    hub.tag = "../outside"
    assert "ETag" in hub.run("inspect", "hf:owner/tiny", status=1).stderr
    hub.tag = None
    hub.files["config.json"] = b'{"model_type": "t5"}'
    assert "architecture t5" in hub.run("inspect", "hf:owner/tiny", status=2).stderr
    assert not any(WEIGHTS in path for _, path, *_ in hub.requests)


def test_a_config_takes_an_address(hub, tmp_path):
    config = write_config(tmp_path / "run", {"init": "hf:owner/tiny", "data.max_length": 64})
    assert "from hf:owner/tiny" in hub.run("pretrain", config, "--set", "data.tokenizer=hf:owner/tiny").stderr
