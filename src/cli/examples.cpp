#include "cli/examples.h"

#include <array>

namespace cognate::cli {
namespace {

struct Example {
  std::string_view line;
  bool leads = false;  // it is in the program's own help too
};

/// The tests run each of them.
constexpr auto kExamples = std::to_array<Example>({
    {"plan configs/cpu.yaml --set train.memory_budget=2GB"},
    {"pretrain configs/cpu.yaml --set data.train=src", true},
    {"resume runs/cpu", true},
    {"resume runs/cpu --set train.steps=5000"},
    {"report runs/cpu", true},
    {"options"},
    {"doctor", true},
    {"doctor --device cpu --json"},
    {"inspect runs/cpu --json"},
    {"export runs/cpu --format safetensors -o my-encoder", true},
    {"export runs/cpu --format onnx -o my-encoder.onnx"},
    {"embed runs/cpu src -o vectors.npy --rows rows.jsonl"},
    {"clones runs/cpu src", true},
    {"clones runs/cpu src --threshold 0.95 --min-lines 5 --json"},
    {"clones runs/cpu src --min-lines 5 --baseline clones.json --html clones.html"},
    {"clones runs/cpu src --min-lines 5 --baseline clones.json --fail-on-new --sarif clones.sarif"},
    {"finetune configs/clones_pretrained.yaml --set init=runs/cpu --set data.train=labelled.jsonl"},
    {"finetune configs/search.yaml --set data.train=train.jsonl", true},
    {"search runs/cpu src --code snippet.js"},
    {"search runs/search src --text 'parse a date' --top 5", true},
    {"evaluate runs/search --data test.jsonl"},
    {"predict runs/search test.jsonl -o predictions.jsonl"},
    {"score predictions.jsonl --task search --data test.jsonl"},
    {"mine src -o pairs.jsonl"},
    {"mine src --model runs/search --negatives 2 -o triplets.jsonl"},
    {"augment src --variants 4 --preserving -o variants.jsonl"},
    {"tokenizer src --vocab-size 8000 -o code.model"},
});

}  // namespace

std::string examples_of(std::string_view command) {
  std::string text = "Examples:";
  for (const auto& [line, leads] : kExamples) {
    if (command.empty() ? leads : line.substr(0, line.find(' ')) == command) text.append("\n  cognate ").append(line);
  }
  if (!command.empty()) return text;
  return text + "\n\n`cognate COMMAND --help` has a command's options. An installation has configs/ in share/cognate.";
}

}  // namespace cognate::cli
