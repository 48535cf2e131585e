import gzip
import json
import random

import pytest

from harness import FUNCTIONS, SOURCE, cognate, pretrain, read_rows, write_rows


def augment(*arguments, **options):
    done = cognate("augment", *arguments, **options)
    return [json.loads(line) for line in done.stdout.split("\n") if line], done.stderr


def test_each_row_gives_its_original_and_different_variants(tmp_path):
    rows, log = augment(FUNCTIONS, "--variants", 5, "--seed", 3)
    assert [row[0] for row in rows] == [row["code"] for row in read_rows(FUNCTIONS)]
    assert {len(set(row)) for row in rows} == {6}
    assert " | " in log
    assert "declined" in log
    assert augment(FUNCTIONS, "--variants", 5, "--seed", 4)[0] != rows

    output = tmp_path / "variants.jsonl.gz"
    assert augment(FUNCTIONS, "--variants", 5, "--seed", 3, "-o", output)[0] == []
    assert [json.loads(line) for line in gzip.decompress(output.read_bytes()).splitlines()] == rows
    assert [row[0] for row in augment(output)[0]] == [row[0] for row in rows]


def test_source_files_are_split_unless_asked():
    files = [file.read_text() for file in sorted(SOURCE.iterdir())]
    assert [row[0] for row in augment(SOURCE, "--whole-files")[0]] == files
    assert len(augment(SOURCE)[0]) > 3 * len(files)


def test_only_the_chosen_transforms_run_and_are_counted(tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", [{"code": "x = True  # a"}, {"code": "x = 1"}])
    chosen = [rows, "--language", "python", "--variants", 1, "--transforms", "remove_comments,upconvert_types"]
    assert augment(*chosen)[0][0][1] == "x = 1"
    made, log = augment(*chosen, "--preserving")
    assert made == [["x = True  # a", "x = True"], ["x = 1", "x = 1"]]
    assert ["remove_comments", "1", "1"] in [line.split() for line in log.splitlines()]
    assert "--preserving leaves out upconvert_types" in log


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--transforms", "reformt"], "did you mean reformat"),
        (["--transforms", "reformat=2"], "a number from 0 to 1"),
        (["--transforms", "subsample_lines", "--preserving"], "leaves none"),
        (["--language", "pyhton"], "not known"),
        (["--variants", 0], "--variants"),
        (["-o", FUNCTIONS], "both an input and the output"),
    ],
)
def test_bad_usage_is_refused(options, message):
    assert message in augment(FUNCTIONS, *options, status=2)[1]


def test_other_languages_train_with_a_notice(tmp_path):
    code = "function f{}(a)\n  b = a + 1\n  print(b)\n  print(a)\nend\n"
    rows = write_rows(tmp_path / "rows.jsonl", [{"code": code.format(i), "language": "Lua"} for i in range(30)])
    made, log = augment(rows, "--transforms", "subsample_lines,mangle_identifiers")
    assert all(len(row[1].splitlines()) < 5 for row in made)
    assert "30 of 30 examples are in lua, for which there is no grammar" in log
    assert "are in lua" in pretrain(tmp_path / "run", {"data.train": [FUNCTIONS, rows]}).stderr


@pytest.mark.parametrize("language", ["python", "cpp", None])
def test_hostile_rows_are_passed_through_with_the_reason(language, tmp_path):
    deep, noise = 100_000, random.Random(0).randbytes(1 << 20).decode("latin-1")
    programs = ["x = " + "(" * deep + "1" + ")" * deep + ";", "x = " + "1 + " * deep + "1;", "a<" * deep, noise]
    programs += ["x = 1;" * (2 << 20), "".join(" " * i + "if x:\n" for i in range(2500)) + " " * 2500 + "pass"]
    rows = write_rows(tmp_path / "rows.jsonl", [{"code": code, "language": language} for code in programs])
    made, log = augment(rows, "--preserving", "--variants", 1, "--preview", 0)
    assert made == [[code, code] for code in programs]
    assert "rows.jsonl:2: line 1 of the code: nested over 2000 deep" in log
    assert "rows.jsonl:5: line 1 of the code: over 8 MiB" in log
    assert "6 of 6 examples did not parse" in log
