"""A hub, a file store and a mirror of the test's own, on loopback."""

import hashlib
import http.server
import json
import os
import threading

from harness import cognate

COMMIT = "c0ffee" + "0" * 34
WEIGHTS = "model.safetensors"


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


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
        path = "/mirror" + self.path if self.server is hub.mirror else self.path
        hub.requests.append((self.command, path, self.headers["Authorization"], self.headers["Range"]))
        if self.server is hub.mirror:
            return self.reply(308, {"Location": address(hub.front) + self.path})
        if hub.faults and hub.faults[0][0] == self.command and self.path.endswith(hub.faults[0][1]):
            _, _, status, headers = hub.faults.pop(0)
            return self.reply(status, headers) if status else None  # which closes the connection
        if self.path.startswith("/old/"):
            return self.reply(307, {"Location": self.path.replace("/old/", "/owner/")})
        if self.path.startswith("/api/datasets/owner/rows/revision/"):
            self.reply(200, {})
            facts = {"sha": hub.commit, "siblings": [{"rfilename": name} for name in hub.files]}
            return self.wfile.write(json.dumps(facts).encode())
        if hub.status or not (
            at_store or self.path.startswith(("/owner/tiny/resolve/", "/datasets/owner/rows/resolve/"))
        ):
            return self.reply(hub.status or 401, {})
        name = WEIGHTS if at_store else self.path.removeprefix("/datasets").split("/", 5)[5]
        if name not in hub.files:
            return self.reply(404, {"X-Repo-Commit": hub.commit} if hub.names_commit_of_missing else {})
        content = hub.files[name]
        tag = hub.tag or hashlib.sha256(content).hexdigest()
        if name == WEIGHTS and not at_store:
            store = address(hub.store) + "/blob"
            linked = {"X-Linked-Etag": f'"{tag}"', "X-Linked-Size": len(content)}
            return self.reply(302, {"Location": store, "X-Repo-Commit": hub.commit, **linked})
        start = int(self.headers["Range"][6:-1]) if self.headers["Range"] else 0
        headers = {"ETag": f'W/"{tag}"', "X-Repo-Commit": hub.commit, "Content-Length": len(content) - start}
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
        self.reply(206 if start else 200, headers)
        if at_store:
            hub.before_weights()
        if self.command == "GET":
            self.wfile.write(content[start:][: hub.most_bytes if at_store else None])

    do_HEAD = do_GET


class Hub:
    """`faults` are given out first, each once: the method, the end of the path, the status and the headers."""

    def __init__(self, files, home):
        self.files, self.home, self.requests, self.faults = files, home, [], []
        self.commit, self.status, self.tag, self.most_bytes = COMMIT, None, None, None
        self.names_commit_of_missing, self.before_weights = True, lambda: None
        self.servers = [http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(3)]
        self.front, self.store, self.mirror = self.servers
        for server in self.servers:
            server.hub = self
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for server in self.servers:
            server.shutdown()
            server.server_close()

    def run(self, *arguments, status=0, **variables):
        self.requests.clear()
        ours = {"HF_ENDPOINT": address(self.front) + "/", "HOME": self.home, "COGNATE_RETRY_SECONDS": "0.001"}
        return cognate(*arguments, status=status, env={"PATH": os.environ["PATH"], **ours, **variables})


def address(server):
    return f"http://127.0.0.1:{server.server_port}"
