"""The losses of `search`, and Matryoshka training, against sentence-transformers' in value and gradient."""

import json

import pytest
import safetensors.torch
import torch
from torch.nn import functional

from harness import (
    IN_BATCH,
    checkpoints,
    cognate,
    metrics,
    pretrain,
    probe,
    read_rows,
    token_ids,
    write_config,
    write_rows,
)
from stock_pytorch import StockEncoder
from tuning import CLONES, DOCSTRINGS, SEARCH, finetune

PAIRS = read_rows(DOCSTRINGS)[:4]
SCORES = torch.tensor([[4.0, 1, 2], [3, -1, 0.5], [0.25, 2, -3], [1, 1, 0]])
ROWS = [
    {
        "query": pair["docstring"],
        "positive": f"function a{n}(x) {{ return x + {n}; }}",
        "negatives": [f"let b{n} = [{k}, {n}].map(f);" for k in range(2)],
        "scores": SCORES[n].tolist(),
    }
    for n, pair in enumerate(PAIRS)
]
COLUMNS = [[row[key] for row in ROWS] for key in ("query", "positive")]
COLUMNS += [[row["negatives"][k] for row in ROWS] for k in range(2)]
ONE_STEP = {"train.steps": 1, "train.batch_size": 4, "model.dropout": 0, "data.shuffle": False}
ONE_STEP |= {"train.micro_batch_tokens": 100}  # so that gradients are cached


class Sentences(torch.nn.Module):
    """As much of a SentenceTransformer as its losses use."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.stock = folder, StockEncoder.from_export(folder)

    def forward(self, features):
        ids = features["ids"] if "ids" in features else token_ids(self.folder, features["texts"])
        return {"sentence_embedding": self.stock(ids, "mean")}

    def get_embedding_dimension(self):
        return 16

    def __getitem__(self, _):
        return self.stock


@pytest.fixture(scope="module")
def losses():
    from sentence_transformers.sentence_transformer import losses

    return losses


@pytest.fixture(scope="module")
def models(tmp_path_factory, quick):
    """A student, and a wider teacher with another tokenizer."""
    folder = tmp_path_factory.mktemp("models")
    finetune(folder / "student", {**quick, **SEARCH, "model.dropout": 0, "optimizer.lr": 1e-2})
    finetune(folder / "teacher", {**SEARCH, "model.dropout": 0, "model.width": 24, "data.vocab_size": 500})
    return [checkpoints(folder / name)[-1] for name in ("student", "teacher")]


@pytest.fixture
def step(tmp_path, models):
    def make(settings, rows=ROWS, name="run"):
        data = {"data.train": write_rows(tmp_path / "rows.jsonl", rows), "init": models[0], "task.both_ways": False}
        finetune(tmp_path / name, {**SEARCH, **data, **ONE_STEP, **settings})
        return tmp_path / name

    return make


def assert_same_step(run, loss, model):
    """After one step, Adam's mean is a tenth of the gradient."""
    loss.backward()
    assert metrics(run, "loss") == [(pytest.approx(loss.item(), rel=2e-4),)]
    state = safetensors.torch.load_file(checkpoints(run)[-1] / "state.safetensors")
    scale = max(tensor.grad.abs().max() for tensor in model.parameters())
    for name, tensor in model.stock.named_parameters():
        torch.testing.assert_close(10 * state[f"adam.mean.{name}"], tensor.grad, atol=2e-4 * scale, rtol=0)


def features(columns=COLUMNS):
    return [{"texts": texts} for texts in columns]


def logits(queries, functions):
    return 20 * functional.cosine_similarity(queries, functions)


@pytest.mark.parametrize("columns", [2, 3, 4])
def test_pairs_triplets_and_lists(step, models, losses, columns):
    rows = [{**row, "negatives": row["negatives"][: columns - 2], "scores": None} for row in ROWS]
    run, model = step({"task.hard_negatives": 0} if columns == 2 else {}, rows), Sentences(models[0])
    assert_same_step(run, losses.MultipleNegativesRankingLoss(model)(features(COLUMNS[:columns]), None), model)


def test_both_ways(step, models, losses):
    run, model = step({"task.both_ways": True}), Sentences(models[0])
    assert_same_step(run, losses.MultipleNegativesSymmetricRankingLoss(model)(features(), None), model)


def test_rows_with_fewer_negatives_and_repeats_add_only_new_candidates(step, models, losses):
    rows = [{**row, "scores": None, "negatives": row["negatives"][:1]} for row in ROWS]
    rows[0]["negatives"] += [ROWS[1]["positive"], ROWS[2]["negatives"][0]]
    run, model = step({}, rows), Sentences(models[0])
    assert_same_step(run, losses.MultipleNegativesRankingLoss(model)(features(COLUMNS[:3]), None), model)


@pytest.mark.parametrize("kind", ["kl", "margin_mse", "margins"])
def test_stored_scores(step, models, losses, kind):
    labels = SCORES[:, :1] - SCORES[:, 1:] if kind == "margins" else SCORES
    rows = [{**row, "scores": scores} for row, scores in zip(ROWS, labels.tolist(), strict=True)]
    alone = {"distill.contrastive_weight": 0, "distill.temperature": 1}
    run, model = step({**alone, "distill.loss": "kl" if kind == "kl" else "margin_mse"}, rows), Sentences(models[0])
    loss = (losses.DistillKLDivLoss if kind == "kl" else losses.MarginMSELoss)(model, similarity_fct=logits)
    assert_same_step(run, loss(features(), labels), model)


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("source", ["teacher", "scores"])
def test_all_together_on_each_device_and_several_ranks(step, models, losses, device, ranks, source):
    taught = {"distill.teacher": models[1]} if source == "teacher" else {"distill.loss": "kl", "distill.temperature": 1}
    settings = {**taught, "distill.weight": 0.5, "objective.dimensions": [4, 8], "run.ranks": ranks, "run.threads": 1}
    run, model = step({**device, **settings}), Sentences(models[0])
    columns, labels = COLUMNS, SCORES
    if source == "teacher":  # which scores each text against every function of the batch
        functions = [code for column in COLUMNS[1:] for code in column]
        teacher = Sentences(models[1])
        texts, code = (teacher({"texts": some})["sentence_embedding"].detach() for some in (COLUMNS[0], functions))
        columns = [COLUMNS[0], *([one] * 4 for one in functions)]
        labels = 20 * functional.normalize(texts) @ functional.normalize(code).T

    def nested(loss, inputs, targets):
        return losses.MatryoshkaLoss(model, loss, [16, 8, 4])(features(inputs), targets)

    contrast = nested(losses.MultipleNegativesRankingLoss(model), COLUMNS, None)
    distilled = nested(losses.DistillKLDivLoss(model, similarity_fct=logits), columns, labels)
    assert_same_step(run, contrast + 0.5 * distilled, model)


def test_matryoshka_in_pretraining(tmp_path, models, losses):
    settings = {**IN_BATCH, **ONE_STEP, "init": models[0], "model.projection": 0, "objective.temperature": 0.05}
    settings["objective.dimensions"] = [4, 16]
    examples = probe("batch", write_config(tmp_path / "run", settings), 1)
    pretrain(tmp_path / "run", settings)
    model = Sentences(models[0])
    views = [{"ids": [torch.tensor(example["views"][view]) for example in examples]} for view in (0, 1)]
    loss = losses.MatryoshkaLoss(model, losses.MultipleNegativesSymmetricRankingLoss(model), [16, 4])
    assert_same_step(tmp_path / "run", loss(views, None), model)


@pytest.mark.parametrize("kind", [{"model.projection": 0}, CLONES])
def test_moco_and_clones_add_a_loss_for_each_width(tmp_path, device, kind):
    for name, widths in {"plain": None, "nested": [8]}.items():
        finetune(tmp_path / name, {**device, **kind, "optimizer.lr": 0, "objective.dimensions": widths})
    plain, nested = (metrics(tmp_path / name, "loss", "accuracy")[-1] for name in ("plain", "nested"))
    assert nested[1] == plain[1] and 1.3 * plain[0] < nested[0] < 4 * plain[0]


def test_a_run_with_a_teacher_resumes_exactly_and_plans_for_it(tmp_path, step, models):
    settings = {"distill.teacher": models[1], "optimizer.schedule": "constant", "train.steps": 4, "data.shuffle": True}
    whole, halves = step(settings), step({**settings, "train.steps": 2}, name="halves")
    cognate("resume", halves, "--set", "train.steps=4")
    assert metrics(whole, "loss") == metrics(halves, "loss")
    weights = [
        json.loads(cognate("plan", whole.with_suffix(".yaml"), "--json", *flags).stdout)["weights_bytes"]
        for flags in ([], ["--set", "distill.teacher=null"])
    ]
    teacher = safetensors.torch.load_file(models[1] / "model.safetensors")
    assert weights[0] - weights[1] == sum(tensor.nbytes for tensor in teacher.values())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"distill.loss": "kl"}, "needs rows with negatives and scores"),
        ({"distill.weight": 2}, "distill does nothing"),
        ({"objective.dimensions": [17]}, "up to the vectors' width, 16"),
        ({"task.kind": "names", "objective.dimensions": [8]}, "does not apply to the task names"),
        ({"task.kind": "clones", "distill.loss": "kl"}, "unless the task is search"),
    ],
)
def test_idle_or_impossible_settings_are_refused(tmp_path, quick, settings, message):
    assert message in finetune(tmp_path / "run", {**quick, **SEARCH, **settings}, status=2).stderr
