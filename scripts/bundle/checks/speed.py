"""Speed beside other libraries, with Cognate's top kernels. It is reported, and fails only if a side does."""

import gpu_speed
from checks.host import Host, need_modules
from checks.report import require


def precision_for(host: Host) -> str:
    return str(host.need_gpu()["precisions"][-1])


def describe(result: gpu_speed.Figures, precision: str) -> str:
    ratios, profile = result.pop("ratios"), result["cognate"].pop("profile", None)
    lines = [f"in {precision}, Cognate is {ratio} times as fast as {name}" for name, ratio in ratios.items()]
    lines += [f"{name}: {figures}" for name, figures in result.items()]
    if profile:
        lines.append(f"a step of Cognate's has {profile['launches']} kernels and copies, in {profile['kernel_ms']} ms:")
        lines += [f"{milliseconds:7.2f} ms {launches:5} x {name}" for name, milliseconds, launches in profile["top"]]
    require(not any("error" in side for side in result.values()), "\n".join(lines))
    return "\n".join(lines)


def moco(host: Host) -> str:
    precision = precision_for(host)
    need_modules("safetensors", "sentencepiece", "triton")
    return describe(gpu_speed.moco(*host.corpus(), host.new_folder(), precision), precision)


def finetune(host: Host) -> str:
    precision = precision_for(host)
    need_modules("sentence_transformers")
    return describe(gpu_speed.finetune(host.corpus()[0], host.wordpiece, host.new_folder(), precision), precision)
