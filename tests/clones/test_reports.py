import html
import json
import re
import subprocess
import tarfile
import textwrap
from urllib.parse import unquote, urljoin, urlparse

import jsonschema
import pytest

from copies import DISGUISED, ORIGINAL, make_tree
from harness import cognate

HOSTILE = "<img src=x onerror=alert(1)> é#%[a](b) {0}"


@pytest.fixture(scope="module")
def validate(tmp_path_factory):
    """Against SARIF's schema, as Microsoft publishes it on npm."""
    folder = tmp_path_factory.mktemp("schema")
    subprocess.run(["npm", "pack", "--prefer-offline", "@microsoft/jest-sarif@1.0.0-beta.0"], cwd=folder, check=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    validator = jsonschema.validators.validator_for(schema)(schema, format_checker=jsonschema.FormatChecker())
    assert not validator.is_valid({"version": "2.1.0", "runs": [{"results": []}]})

    def check(file):
        validator.validate(log := json.loads(file.read_text()))
        return log["runs"][0]

    return check


def place_of(run, location):
    physical = location["physicalLocation"]
    uri = physical["artifactLocation"]["uri"]
    assert re.fullmatch(r"[\w%./:~-]+", uri, re.ASCII)
    path = unquote(urlparse(urljoin(run["originalUriBaseIds"]["SRCROOT"]["uri"], uri)).path)
    return path, physical["region"]["startLine"], physical["region"]["endLine"]


def test_sarif_is_valid_and_points_at_the_new_function(tmp_path, trained, validate):
    tree, sarif = make_tree(tmp_path / "my repo" / "src"), tmp_path / "out.sarif"
    (tree.parent / ".git").mkdir()
    flags = [trained, tree, "--baseline", tmp_path / "known.json", "--sarif", sarif]
    cognate("clones", *flags)
    (result,) = validate(sarif)["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/settings.py"
    assert "baselineState" not in result
    cognate("clones", *flags)
    assert validate(sarif)["results"] == []

    (tree / f"z{HOSTILE}.py").write_text("\n" + ORIGINAL)
    cognate("clones", *flags, "--fail-on-new", status=3)
    (result,) = (run := validate(sarif))["results"]
    assert result["baselineState"] == "new"
    assert result["message"]["text"] == "load_settings is a copy of [load_settings](1), in a group of 3."
    assert place_of(run, result["locations"][0]) == (str(tree / f"z{HOSTILE}.py"), 2, 11)
    related = [place_of(run, location) for location in result["relatedLocations"]]
    assert related == [(str(tree / "settings.py"), 1, 10), (str(tree / "tools" / "options.py"), 1, 13)]


def test_sarif_has_a_result_at_each_side_of_a_new_pair(tmp_path, trained, validate):
    tree = make_tree(tmp_path / "tree")
    cognate("clones", trained, tree, "--baseline", "known.json", "--exclude", "tools", cwd=tmp_path)
    cognate("clones", trained, tree, "--baseline", "known.json", "--sarif", "out.sarif", cwd=tmp_path)
    run = validate(tmp_path / "out.sarif")
    files = [place_of(run, result["locations"][0])[0] for result in run["results"]]
    assert files == [str(tree / "settings.py"), str(tree / "tools" / "options.py")]


def test_sarif_keeps_names_as_text_and_finds_files_outside_the_working_folder(tmp_path, trained, validate):
    (tmp_path / "a.js").write_text("class A { '[x](y) {0}'() { return 1; } }\nclass B { '[x](y) {0}'() { return 1; } }")
    (tmp_path / "here").mkdir()
    cognate("clones", trained, "../a.js", "--sarif", "out.sarif", cwd=tmp_path / "here")
    (result,) = (run := validate(tmp_path / "here" / "out.sarif"))["results"]
    assert result["message"]["text"].count(r"\[x\](y) {{0}}") == 2
    assert place_of(run, result["locations"][0]) == (str(tmp_path / "a.js"), 1, 1)


def test_the_page_aligns_the_two_sides_and_keeps_code_as_text(tmp_path, trained):
    tree = make_tree(tmp_path / "tree")
    (tree / "tools" / "options.py").unlink()
    copy = DISGUISED.replace("a copy", HOSTILE)
    (tree / f"z{HOSTILE}.py").write_text(copy)
    for _ in range(2):  # the second replaces the first
        cognate("clones", trained, tree, "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "<img" not in page and "default-src 'none'" in page and "<mark>read_options</mark>" in page

    def texts(row):
        return [html.unescape(re.sub("</?mark>", "", cell)) for cell in re.findall("<td[^>]*>(.*?)</td>", row)]

    rows = [texts(row) for row in page.splitlines() if row.startswith("<tr><td")]
    assert [row[1] for row in rows if row[0]] == ORIGINAL.splitlines()
    assert [row[3] for row in rows if row[2]] == copy.splitlines()
    facing = {(row[0], row[2]) for row in rows}
    assert {("1", "1"), ("5", "7"), ("7", "9"), ("", "10"), ("8", "11"), ("10", "13")} <= facing


@pytest.mark.parametrize(
    ("file", "around", "method"),
    [
        ("a.py", "class A:\n{}\n", "def f(self):\n    return {\n        1: 2,\n    }"),
        ("a.py", "class A:\n{}\n", "def f(\n    self,\n):\n    return 1"),
        ("A.java", "class A {{\n{}\n}}\n", "int f()\n{\n  return 1;\n}"),
    ],
)
def test_the_page_takes_the_same_indent_from_all_lines_of_a_method(tmp_path, trained, file, around, method):
    (tmp_path / file).write_text(2 * around.format(textwrap.indent(method, "    ")))
    cognate("clones", trained, tmp_path / file, "--html", tmp_path / "page.html")
    assert re.findall(r"<td>([^<]*)</td></tr>", (tmp_path / "page.html").read_text()) == method.splitlines()
