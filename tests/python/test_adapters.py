"""MTEB and LangChain get from an Encoder what they get from sentence-transformers."""

import asyncio

import datasets
import mteb
import numpy as np
import pytest
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore
from mteb.mocks.mock_tasks.retrieval import MockRetrievalTask
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from harness import read_rows
from released import hugging_face_model
from tuning import DOCSTRINGS, SEARCH, TASKS, evaluate, finetune

TEXTS, CODE = ([row[key] for row in read_rows(DOCSTRINGS)] for key in ("docstring", "code"))


@pytest.fixture
def models(tmp_path, api):
    hugging_face_model(tmp_path / "base", "Roberta")
    parts = [modules.Transformer(str(tmp_path / "base"), max_seq_length=40), modules.Pooling(16), modules.Normalize()]
    theirs = SentenceTransformer(modules=parts, device="cpu", prompts={"query": "return the: ", "document": "code: "})
    theirs.save(str(tmp_path / "saved"), create_model_card=False)
    return api.Encoder.load(tmp_path / "saved", device="cpu"), theirs


class CodeSearch(MockRetrievalTask):
    def load_data(self, **_):
        ids = list(map(str, range(len(CODE))))
        split = {
            "queries": datasets.Dataset.from_dict({"id": ["q" + one for one in ids], "text": TEXTS}),
            "corpus": datasets.Dataset.from_dict({"id": ids, "text": CODE}),
            "relevant_docs": {"q" + one: {one: 1} for one in ids},
            "top_ranked": None,
        }
        self.dataset, self.data_loaded = {"default": {"test": split, "val": split}}, True


def test_mteb(models):
    ours, theirs = (mteb.evaluate(model, CodeSearch(), cache=None, co2_tracker=False) for model in models)
    assert 0 < ours.task_results[0].get_score() == pytest.approx(theirs.task_results[0].get_score(), abs=1e-5)
    assert ours.model_revision == models[0].fingerprint
    vectors = models[1].encode(CODE)
    assert float(models[0].similarity(vectors[0], vectors[0])) == pytest.approx(1)
    for name in ("similarity", "similarity_pairwise"):
        np.testing.assert_allclose(
            *(getattr(model, name)(3 * vectors, vectors[::-1].copy()) for model in models), atol=1e-5
        )


def test_langchain(models):
    ours, theirs = models
    store = InMemoryVectorStore(ours)
    store.add_texts(CODE)
    cosines = theirs.encode_document(CODE) @ theirs.encode_query(TEXTS[0])
    for found in (
        store.similarity_search_with_score(TEXTS[0], k=len(CODE)),
        asyncio.run(store.asimilarity_search_with_score(TEXTS[0], k=len(CODE))),
    ):
        scores = {document.page_content: score for document, score in found}
        assert scores == pytest.approx(dict(zip(CODE, cosines, strict=True)), abs=1e-5)
    assert isinstance(ours.as_langchain(), Embeddings)


def test_prompts_and_dimensions(api, models):
    ours, theirs = models
    short = api.Encoder.load(ours.path, dimensions=8).embed(TEXTS, prompt="query", normalize=True)
    expected = theirs.encode(TEXTS, prompt_name="query", truncate_dim=8, normalize_embeddings=True)
    np.testing.assert_allclose(short, expected, atol=1e-5)
    with pytest.raises(api.InputError, match="gives float32"):
        ours.encode(TEXTS, precision="int8")


@pytest.mark.parametrize("settings", [{**SEARCH, "task.freeze_encoder": True}, TASKS["twin"]], ids=["frozen", "twin"])
def test_the_adapters_use_what_fine_tuning_trained(tmp_path, api, trained, settings):
    finetune(tmp_path / "run", {**settings, "init": trained, "optimizer.lr": 0.03})
    encoder = api.Encoder.load(tmp_path / "run")
    cosines = encoder.similarity(list(map(encoder.embed_query, TEXTS)), encoder.embed_documents(CODE))
    ranks = (cosines >= cosines.diagonal()[:, None]).sum(axis=1)
    assert np.mean(1 / ranks) == pytest.approx(evaluate(tmp_path / "run", DOCSTRINGS, "--task", "search")["mrr"])
