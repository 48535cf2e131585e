"""A small tree with copies in it, and what `clones` makes of one."""

import json
import shutil

from harness import SOURCE, cognate

ORIGINAL = """def load_settings(path, defaults):
    merged = dict(defaults)
    seen = set()
    for number, line in enumerate(path.read_text().splitlines()):
        key, found, value = line.partition("=")
        if not found or key in seen:
            raise ValueError("a setting is malformed", number)
        seen.add(key)
        merged[key.strip()] = value.strip()
    return merged
"""
# Renamed, laid out anew, with two lines exchanged and one added.
DISGUISED = """def read_options(file, base):
\tkeys = set()
\tresult = dict(base)  # a copy
\tfor n, row in enumerate(
\t\tfile.read_text().splitlines(),
\t):
\t\tname, equals, text = row.partition('=')
\t\tif not equals or name in keys:
\t\t\traise ValueError('a setting is malformed', n)
\t\tlog.debug(name)
\t\tkeys.add(name)
\t\tresult[name.strip()] = text.strip()
\treturn result
"""
OTHER = """def retry(action, attempts, pause):
    for attempt in range(attempts):
        try:
            return action.run(timeout=pause * 2**attempt)
        except TimeoutError as error:
            warnings.warn("trying again", error.reason)
            time.sleep(pause)
    raise RuntimeError("no attempt was left")
"""


def make_tree(folder):
    """Its one group is load_settings and read_options."""
    shutil.copytree(SOURCE, folder)
    (folder / "settings.py").write_text(f"{ORIGINAL}\n\n{OTHER}")
    (folder / "tools").mkdir()
    (folder / "tools" / "options.py").write_text(DISGUISED)
    return folder


def groups(model, *arguments, status=0, **options):
    return json.loads(cognate("clones", model, *arguments, "--json", status=status, **options).stdout)


def names(found):
    return [sorted(function["name"] for function in group["functions"]) for group in found]
