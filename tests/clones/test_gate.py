import json
import shutil
import textwrap

import pytest

from copies import DISGUISED, ORIGINAL, OTHER, groups, make_tree, names
from harness import ROOT, SAVED_AS, cognate, contents

NEW_CLONES = 3


@pytest.fixture
def tree(tmp_path, trained):
    tree = make_tree(tmp_path / "tree")
    assert len(groups(trained, tree, "--baseline", tmp_path / "known.json")) == 1
    return tree


@pytest.fixture
def gate(tmp_path, trained, tree):
    """Gives the new functions, and checks the exit status."""

    def run(*expected, source=tree, baseline=tmp_path / "known.json", **options):
        flags = ["--baseline", baseline, "--fail-on-new"]
        found = groups(trained, source, *flags, status=NEW_CLONES if expected else 0, **options)
        new = [
            f"{one['file'].split('/')[-1]} {one['name']}" for group in found for one in group["functions"] if one["new"]
        ]
        assert new == list(expected)

    return run


def test_known_clones_stay_known_when_they_move_or_change(tmp_path, tree, gate):
    gate()
    (tree / "settings.py").write_text(f"import os\n\n{OTHER}\n\n{ORIGINAL}")
    gate()
    (tree / "tools").rename(tree / "helpers")
    (tree / "settings.py").rename(tree / "config.py")
    gate()
    (tree / "helpers" / "options.py").write_text(DISGUISED.replace("log.debug", "log.info"))
    gate()
    (tree / "config.py").write_text("class Settings:\n" + textwrap.indent(ORIGINAL, "    "))
    gate()
    gate(source=".", baseline="../known.json", cwd=tree.rename(tmp_path / "elsewhere"))


def test_another_copy_of_a_known_clone_is_new(tree, gate):
    (tree / "a.py").write_text(ORIGINAL)
    gate("a.py load_settings")
    (tree / "a.py").write_text(ORIGINAL.replace("merged", "values").replace("load_settings", "parse"))
    gate("a.py parse")


def test_functions_with_one_name_are_told_apart_by_their_code(tmp_path, trained, tree, gate):
    both = ORIGINAL.replace("load_settings", "run") + OTHER.replace("retry", "run")
    for name in ("a.py", "b.py"):
        (tree / name).write_text(both.replace("strip", "lower").replace("a setting", "an entry"))
    cognate("clones", trained, tree, "--exclude", "s*.py", "--baseline", tmp_path / "known.json", "--update-baseline")
    (tree / "settings.py").unlink()
    (tree / "a.py").write_text((tree / "a.py").read_text().replace("    ", "  ").replace("pause)", "pause + 1)"))
    gate()
    for name in ("a.py", "b.py"):  # the clones are mended, and others take their name
        (tree / name).write_text("def run(queue):\n    while queue.pending():\n        queue.pop().start('now')\n")
    gate("a.py run", "b.py run")


def test_updating_keeps_the_settings_and_mends_a_conflict(tmp_path, trained, tree):
    known = tmp_path / "known.json"
    for flags in (["--threshold", 0.25, "--overlap", 0.7], []):
        cognate("clones", trained, tree, "--baseline", known, "--update-baseline", *flags)
        assert '"threshold":0.25,"overlap":0.7' in known.read_text()
    known.write_text(known.read_text() + "=======\n")
    assert "not kept" in cognate("clones", trained, tree, "--baseline", known, "--update-baseline").stderr
    assert len(json.loads(known.read_text())["groups"]) == 1


def test_a_new_group_fails_until_it_is_accepted(tmp_path, trained, tree, gate):
    known = tmp_path / "known.json"
    before = known.read_bytes()
    (tree / "z.py").write_text(OTHER.replace("pause", "wait"))
    gate("settings.py retry", "z.py retry")
    shown = cognate("clones", trained, tree, "--baseline", known)
    assert shown.stdout.count("  new\n") == 2 and "besides 1 group in the baseline" in shown.stderr
    assert "as in the baseline" in shown.stderr and known.read_bytes() == before
    assert len(groups(trained, tree, "--baseline", known, "--update-baseline")) == 2
    gate()
    (tree / "z.py").write_text(ORIGINAL.replace("load_settings", "retry"))
    gate("z.py retry")


def test_with_no_baseline_every_group_is_new(trained, tree):
    assert "1 new group" in cognate("clones", trained, tree, "--fail-on-new", status=NEW_CLONES).stderr
    cognate("clones", trained, tree, "--fail-on-new", "--exclude", "tools")


def test_the_baselines_threshold_holds_unless_the_model_differs(tmp_path, trained, tree):
    known = tmp_path / "known.json"
    known.write_text(json.dumps({**json.loads(known.read_text()), "threshold": 1.0, "groups": []}))
    assert groups(trained, tree, "--baseline", known) == []
    done = cognate("clones", trained, tree, "--baseline", known, "--pool", "max", "--json")
    assert "another model" in done.stderr and len(json.loads(done.stdout)) == 1


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_baseline_as_an_editor_saves_it(tmp_path, trained, tree, gate, saved_as):
    known = tmp_path / "known.json"
    (tree / "settings.py").rename(tree / "réglages.py")
    cognate("clones", trained, tree, "--baseline", known, "--update-baseline")
    known.write_bytes(SAVED_AS[saved_as](known.read_text()))
    (tree / "a.py").write_text(ORIGINAL)
    gate("a.py load_settings")


def test_a_stored_baseline_still_knows_its_clones(tmp_path, gate):
    shutil.copy(ROOT / "tests" / "formats" / "stored" / "baseline-version-1" / "known.json", tmp_path)
    gate()


def test_bad_usage_loses_nothing(tmp_path, trained, tree):
    known = (tmp_path / "known.json").read_text()
    (tmp_path / "conflict.json").write_text(known.replace("\n[\n", "\n<<<<<<< HEAD\n[\n"))
    (tmp_path / "newer.json").write_text(known.replace('"format_version":1', '"format_version":2'))
    (tmp_path / "package.json").write_text('{"name": "mine"}')
    before = contents(tmp_path)
    for flags, message in [
        ("--baseline none.json --fail-on-new", "without --fail-on-new"),
        ("--baseline conflict.json", "line 2"),
        ("--baseline newer.json", "upgrade Cognate"),
        ("--baseline package.json", "is not a baseline"),
        ("--baseline package.json --update-baseline", "may hold more"),
        ("--update-baseline", "add --baseline"),
        ("--baseline known.json --update-baseline --fail-on-new", "excludes"),
        ("--baseline known.json --sarif known.json", "both the baseline and the output"),
        ("--sarif out --html out", "would both be written"),
        ("--html tree/settings.py", "may hold more"),
        ("--pairs --sarif out.sarif", "leave out --pairs"),
        ("--threshold nan", "threshold"),
    ]:
        assert message in cognate("clones", trained, "tree", *flags.split(), status=2, cwd=tmp_path).stderr, flags
    assert contents(tmp_path) == before
    assert names(groups(trained, tree)) == [["load_settings", "read_options"]]
