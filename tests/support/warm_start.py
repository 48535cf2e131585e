"""Runs a built program as subprocess.run would, but forked from a copy that has loaded its libraries already.

fork_server.cpp is the other end. COGNATE_COLD_START=1 starts every program anew.
"""

import os
import socket
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

# A program reads these once it is in `main`. Any other variable may matter to a library as it loads.
READ_LATE = {"PYTEST_CURRENT_TEST", "COGNATE_CACHE", "FAULT", "HF_HUB_CACHE", "HF_ENDPOINT"}
READ_LATE |= {"RANK", "LOCAL_RANK", "WORLD_SIZE", "MASTER_PORT"}

idle_servers = defaultdict(list)


def start_server(program, environment):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        preload = {"LD_PRELOAD": f"{program.with_name('libfork_server.so')} {environment.get('LD_PRELOAD', '')}"}
        return ours, subprocess.Popen([program], stdin=theirs, env={**environment, **preload})


def read_to_end(descriptor):
    with open(descriptor, errors="replace") as pipe:
        return pipe.read()


def run_forked(command, timeout, cwd=".", env=os.environ):
    idle = idle_servers[command[0], frozenset(item for item in env.items() if item[0] not in READ_LATE)]
    connection, server = idle.pop() if idle else start_server(command[0], env)
    strings = [
        timeout,
        os.path.abspath(cwd),
        len(command),
        *command,
        *(f"{name}={value}" for name, value in env.items()),
    ]
    readers, writers = zip(os.pipe(), os.pipe(), strict=True)
    with open(os.devnull) as nothing:
        request = b"".join(os.fsencode(str(string)) + b"\0" for string in strings)
        socket.send_fds(connection, [request], [nothing.fileno(), *writers])
    for writer in writers:
        os.close(writer)
    with ThreadPoolExecutor(2) as pool:
        printed = list(pool.map(read_to_end, readers))
    status = connection.recv(4)
    assert status, "the fork server has ended"
    idle.append((connection, server))
    code = os.waitstatus_to_exitcode(int.from_bytes(status, sys.byteorder))
    return subprocess.CompletedProcess(command, code, *printed)


def run(command, timeout, **options):
    """Captures both outputs as text."""
    if set(options) <= {"cwd", "env"} and not os.environ.get("COGNATE_COLD_START"):
        return run_forked(command, timeout, **options)
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=timeout, **options)
