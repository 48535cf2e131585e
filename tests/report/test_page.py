import re
import shutil
from html.parser import HTMLParser

import numpy as np

from harness import FUNCTIONS, cognate, metrics, pretrain, write_rows

HOSTILE = "</pre></style><script>alert(1)</script><img src=x onerror=\"alert('&amp;')\">"
OWN_TAGS = """html head meta title style body h1 h2 p dl div dt dd figure figcaption svg path text g polyline polygon
    circle ul li i b pre"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements = []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "text": "", **dict(attributes)})

    def handle_data(self, data):
        if self.elements:
            self.elements[-1]["text"] += data

    def texts(self, tag):
        return [element["text"].strip() for element in self.elements if element["tag"] == tag]

    def curve(self, number):
        points = [element["points"] for element in self.elements if element["tag"] == "polyline"][number]
        return np.array([point.split(",") for point in points.split()], float)


def test_the_page_has_the_curves_and_keeps_code_as_text(tmp_path, quick):
    pair = [f"a = '{HOSTILE}'", f"b = '{HOSTILE}'"]
    corpus = write_rows(tmp_path / "<b onclick=x>.jsonl", [pair, pair[::-1], [pair[0], "c"]])
    run = tmp_path / "<img src=x>"
    settings = {"data.train": corpus, "data.max_length": 200, "train.steps": 9, "train.precision": "fp16"}
    pretrain(run, {**quick, **settings})
    corpus.unlink()
    assert cognate("report", run).stdout == f"{run / 'report.html'}\n"

    page = Page(run / "report.html")
    assert {element["tag"] for element in page.elements} <= set(OWN_TAGS.split())
    assert not {"src", "href", "onclick", "onerror"} & {key for element in page.elements for key in element}
    assert page.texts("h1") == [run.name]
    assert {*pair, (run / "config.yaml").read_text().strip()} <= set(page.texts("pre"))
    assert {"Loss", "Accuracy", "Learning rate", "Loss scale", "Throughput", "Memory"} <= set(page.texts("figcaption"))
    steps, losses = np.array(metrics(run, "step", "loss")).T
    assert np.corrcoef(page.curve(0)[:, 0], steps)[0, 1] > 0.9999
    assert np.corrcoef(page.curve(0)[:, 1], losses)[0, 1] < -0.9999


def test_the_held_out_curve_starts_at_step_0(tmp_path, quick):
    log = pretrain(tmp_path / "run", {**quick, "data.valid": FUNCTIONS}).stderr
    cognate("report", tmp_path / "run")
    dots = [text for text in Page(tmp_path / "run" / "report.html").texts("title") if text.startswith("step 0: ")]
    model, tfidf, ngram = re.search(r"at step 0: top1 (\S+), tfidf_top1 (\S+), ngram_top1 (\S+)", log).groups()
    logged = [model, ngram, tfidf]
    np.testing.assert_allclose([float(dot.split()[-1]) for dot in dots], np.array(logged, float), atol=1e-3)


def test_a_long_or_damaged_log_gives_a_small_page(tmp_path, trained):
    run = shutil.copytree(trained, tmp_path / "run")
    (run / "samples.json").unlink()
    rows = [{"step": step, "loss": None if step == 7 else 1 / step, "lr": 0} for step in range(1, 100_001)]
    with write_rows(run / "metrics.jsonl", rows).open("a") as file:
        file.write('{"step": 100001, "lo')
    assert "metrics.jsonl:100001" in cognate("report", run, "-o", tmp_path / "page.html").stderr
    assert (tmp_path / "page.html").stat().st_size < 50_000
    assert np.isfinite([Page(tmp_path / "page.html").curve(number) for number in (0, 1)]).all()

    (run / "metrics.jsonl").unlink()
    cognate("report", run)
    assert "No step has been logged yet." in Page(run / "report.html").texts("p")
    assert "not a run folder" in cognate("report", tmp_path, status=2).stderr
    assert "both an input and the output" in cognate("report", run, "-o", run / "config.yaml", status=2).stderr
