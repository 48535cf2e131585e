import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
import yaml

from copies import make_tree
from harness import BIN, ROOT, VARIANTS, cognate, metrics, probe, write_config
from tuning import evaluate

BARE = {"PATH": "/usr/bin:/bin"}


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after it was installed."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BIN.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.mark.parametrize("installation", ["prefix", "pip_installed"])
def test_an_installation_does_the_four_jobs_with_no_checkout(tmp_path, request, installation):
    home = request.getfixturevalue(installation)
    program = home / "bin" / "cognate"
    assert str(ROOT) not in run("ldd", program, env=BARE)
    work = shutil.copytree(home / "share" / "cognate", tmp_path / "work")
    for command in [
        "pretrain configs/cpu.yaml --set train.steps=1",
        "resume runs/cpu --set train.steps=2",
        "finetune configs/clones_pretrained.yaml --set init=runs/cpu --set train.steps=1",
        "export runs/clones_pretrained --format huggingface -o out",
    ]:
        run(program, *command.split(), cwd=work, env=BARE)
    assert (work / "out" / "modeling_cognate.py").exists()


@pytest.mark.parametrize("compiler", [os.environ.get("CXX", "c++"), "/usr/bin/g++"], ids=["own", "system"])
def test_an_outside_project_links_it_and_does_every_job(tmp_path, prefix, trained, quick, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    environment = {"PATH": BARE["PATH"] + ":" + os.environ["PATH"], "CXX": compiler, "CMAKE_GENERATOR": "Ninja"}
    cmake, source = shutil.which("cmake"), ROOT / "tests" / "install" / "outside"
    run(cmake, "-S", source, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", env=environment)
    run(cmake, "--build", tmp_path, env=environment)
    vector = np.array(run(tmp_path / "embed_one", trained, "f(x)", env=BARE).split(), float)
    np.testing.assert_allclose(vector, probe("embed", trained, "f(x)")[0][0], atol=1e-5)
    failed = subprocess.run([tmp_path / "embed_one", "nowhere", "f"], env=BARE, capture_output=True, text=True)
    assert failed.returncode == 1 and "does not exist" in failed.stderr

    printed = run(tmp_path / "train_one", write_config(tmp_path / "run", quick), env=BARE)
    assert [(float(loss),) for loss in re.findall(r"^loss (.+)", printed, re.MULTILINE)] == metrics(trained, "loss")

    tree, cached = make_tree(tmp_path / "tree"), {**BARE, "COGNATE_CACHE": os.environ["COGNATE_CACHE"]}
    printed = run(tmp_path / "use_one", trained, VARIANTS, tree, tmp_path / "export", env=cached)
    scores, nearest, *clones = re.findall(r"^result (.+)", printed, re.MULTILINE)
    expected = evaluate(trained, VARIANTS, "--task", "clones")
    assert list(map(float, scores.split())) == pytest.approx([expected["map_at_r"], expected["tfidf"]["map_at_r"]])
    assert nearest == json.loads(cognate("search", trained, tree, "--text", "parse", "--json").stdout)[0]["name"]
    assert clones == ["load_settings read_options"]
    assert subprocess.run([tmp_path / "use_one", "nowhere", VARIANTS, tree, "out"], env=BARE).returncode == 2


def test_no_library_is_taken_from_the_working_folder(tmp_path):
    (tmp_path / "libm.so.6").write_text("not a library")
    assert cognate("--version", cwd=tmp_path).stdout.startswith("cognate")


def test_the_conda_recipe_has_the_projects_version_and_libraries():
    recipe = yaml.safe_load((ROOT / "scripts" / "conda" / "recipe.yaml").read_text())
    assert cognate("--version").stdout.startswith(f"cognate {recipe['package']['version']}\n")
    libraries = (ROOT / "environment.yml").read_text().split("# Libraries")[1].split("# Tests")[0]
    host = dict(entry.partition(" ")[::2] for entry in recipe["requirements"]["host"])
    for name, version in re.findall(r"- ([\w-]+)=([\d.]+)", libraries):
        assert host[name].lstrip(">=").startswith(version), name
