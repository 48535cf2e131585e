"""The onnxruntime and OpenVINO sides of embedding.py. It needs the packages openvino, nncf and onnxscript.

`convert` makes each runtime's models from transformers' own, with its own tools. `embed` times one of them, from the
texts to the vectors, with loading left untimed.
"""

import argparse
import importlib
import json
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

# By name, since these have no types, or types that take minutes to check.
load = importlib.import_module
MAX_LENGTH = 256
CALIBRATION_TEXTS = 100
Inputs = dict[str, np.ndarray]
Runner = Callable[[Inputs], Any]


def read_texts(rows: Path) -> list[str]:
    return [json.loads(line)["code"] for line in rows.read_text().splitlines()]


def open_tokenizer(model: str) -> Any:
    tokenizer = load("tokenizers").Tokenizer.from_file(load("huggingface_hub").hf_hub_download(model, "tokenizer.json"))
    tokenizer.enable_truncation(MAX_LENGTH)
    tokenizer.no_padding()
    return tokenizer


def padded(sequences: list[list[int]]) -> Inputs:
    gaps = [[0] * (max(map(len, sequences)) - len(one)) for one in sequences]
    ids = np.array([one + gap for one, gap in zip(sequences, gaps, strict=True)])
    mask = np.array([[1] * len(one) + gap for one, gap in zip(sequences, gaps, strict=True)])
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}


def stock_model(name: str, attention: str) -> Any:
    """transformers' model, from ids and a mask to the last states."""
    torch = load("torch")
    inner = load("transformers").AutoModel.from_pretrained(name, attn_implementation=attention).float()
    for part in inner.modules():  # onnxruntime's optimiser fails on a norm with no bias
        if isinstance(part, torch.nn.LayerNorm) and part.bias is None:
            part.bias = torch.nn.Parameter(torch.zeros_like(part.weight))

    def forward(self: Any, input_ids: Any, attention_mask: Any) -> Any:
        return self.inner(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state

    model = type("States", (torch.nn.Module,), {"forward": forward})()
    model.inner = inner
    return model.eval()


def example_inputs() -> tuple[Any, Any]:
    inputs = padded([[5] * 200, [5] * 150])
    return load("torch").tensor(inputs["input_ids"]), load("torch").tensor(inputs["attention_mask"])


def convert_for_onnxruntime(args: argparse.Namespace) -> None:
    graph = args.folder / "plain-fp32.onnx"
    if args.graph:
        shutil.copyfile(args.graph, graph)
    else:
        sizes = {0: "batch", 1: "length"}
        model = stock_model(args.model, "eager")
        load("torch").onnx.export(model, example_inputs(), graph, dynamic_shapes=(sizes, sizes), external_data=False)
    optimised = load("onnxruntime.transformers.optimizer").optimize_model(str(graph), model_type="bert")
    optimised.save_model_to_file(str(args.folder / "optimised-fp32.onnx"))
    for kind in ("plain", "optimised"):
        load("onnxruntime.quantization").quantize_dynamic(
            args.folder / f"{kind}-fp32.onnx",
            args.folder / f"{kind}-int8.onnx",
            op_types_to_quantize=["MatMul", "Attention"],
            per_channel=True,
            reduce_range=True,  # or sums saturate without VNNI
            extra_options={"DefaultTensorType": load("onnx").TensorProto.FLOAT},
        )


def convert_for_openvino(args: argparse.Namespace) -> None:
    openvino, nncf = load("openvino"), load("nncf")
    model = openvino.convert_model(stock_model(args.model, "sdpa"), example_input=example_inputs())
    openvino.save_model(model, args.folder / "plain-fp32.xml", compress_to_fp16=False)
    encoded = open_tokenizer(args.model).encode_batch(read_texts(args.rows)[:CALIBRATION_TEXTS])
    samples = nncf.Dataset([list(padded([one.ids]).values())[:2] for one in encoded])
    static = nncf.quantize(model, samples, model_type=nncf.ModelType.TRANSFORMER, subset_size=len(encoded))
    openvino.save_model(static, args.folder / "static-int8.xml", compress_to_fp16=False)
    openvino.save_model(nncf.compress_weights(model), args.folder / "dynamic-int8.xml", compress_to_fp16=False)


def open_onnxruntime(graph: Path, threads: int, streams: int) -> Runner:
    options = load("onnxruntime").SessionOptions()
    options.intra_op_num_threads = threads // streams
    session = load("onnxruntime").InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    names = [one.name for one in session.get_inputs()]
    return lambda inputs: session.run(None, {name: inputs[name] for name in names})[0]


def open_openvino(graph: Path, threads: int, streams: int) -> Runner:
    settings: dict[str, Any] = {"INFERENCE_NUM_THREADS": threads, "NUM_STREAMS": streams}
    if graph.stem.endswith("fp32"):
        settings["INFERENCE_PRECISION_HINT"] = "f32"  # it would take bf16 where the processor has it
    model = load("openvino").Core().compile_model(graph, "CPU", settings)
    own = threading.local()

    def run(inputs: Inputs) -> Any:
        if not hasattr(own, "request"):
            own.request = model.create_infer_request()
        return own.request.infer([inputs["input_ids"], inputs["attention_mask"]], share_outputs=True)[0]

    return run


def embed(args: argparse.Namespace) -> None:
    run = (open_onnxruntime if args.graph.suffix == ".onnx" else open_openvino)(args.graph, args.threads, args.streams)
    tokenizer, texts = open_tokenizer(args.model), read_texts(args.rows)

    def vectors_of(batch: list[list[int]]) -> list[np.ndarray]:
        output = run(padded(batch))
        return [own[: len(one)].mean(0) if own.ndim == 2 else own for own, one in zip(output, batch, strict=True)]

    vectors_of([[5] * MAX_LENGTH] * args.batch)
    start = time.perf_counter()
    sequences = sorted((one.ids for one in tokenizer.encode_batch(texts)), key=len, reverse=True)
    batches = [sequences[first : first + args.batch] for first in range(0, len(sequences), args.batch)]
    with ThreadPoolExecutor(args.streams) as pool:
        count = sum(map(len, pool.map(vectors_of, batches)))
    print(json.dumps({"functions_per_s": count / (time.perf_counter() - start)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["convert", "embed"])
    parser.add_argument("model", help="on the Hugging Face Hub")
    parser.add_argument("rows", type=Path, help="JSON Lines with `code`")
    parser.add_argument("--folder", type=Path, help="for the converted models")
    parser.add_argument("--graph", type=Path, help="the one to time; or a published ONNX file to convert from")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--streams", type=int, default=1, help="batches in flight, which share the threads")
    parser.add_argument("--batch", type=int, default=1)
    args = parser.parse_args()
    if args.work == "embed":
        embed(args)
    else:
        convert_for_onnxruntime(args)
        convert_for_openvino(args)


if __name__ == "__main__":
    main()
