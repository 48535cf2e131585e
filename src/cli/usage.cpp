#include "cli/usage.h"

#include "cli/examples.h"
#include "tokenize/trainer.h"

namespace cognate::cli {

void declare_commands(CLI::App& app, Arguments& arguments, Command& chosen) {
  const auto command = [&](const char* name, Command run, const char* help) {
    return app.add_subcommand(name, help)->footer(examples_of(name))->callback([&chosen, run] { chosen = run; });
  };
  app.footer(examples_of(""));
  app.get_formatter()->enable_footer_formatting(false);
  const auto add_settings = [&](CLI::App* to) {
    to->add_option("--set", arguments.settings, "Overrides a config key, as in train.steps=100; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
  };
  const auto add_model = [&](CLI::App* to) {
    to->add_option(
          "MODEL", arguments.source,
          "A run folder, a checkpoint, an export, a ContraCode .pth file, a Hugging Face folder or hf:owner/name")
        ->required();
    to->add_option("--tokenizer", arguments.tokenizer,
                   "For a model that carries none: a file, a folder or hf:owner/name")
        ->type_name("PATH");
    to->add_option("--encoder", arguments.encoder, "Which one: MoCo has a key encoder, and TraceBERT one for text")
        ->default_val("query")
        ->check(CLI::IsMember({"query", "key", "text"}));
  };
  const auto add_included = [&](CLI::App* to) {
    to->add_flag("--include-ignored", arguments.include.ignored, "Also read source files that git ignores");
    to->add_flag("--include-vendored", arguments.include.vendored, "Also read folders such as node_modules");
    to->add_flag("--include-minified", arguments.include.minified, "Also read minified source files");
  };
  const auto add_inputs = [&](CLI::App* to, const char* name = "INPUT") {
    to->add_option(name, arguments.inputs, "Source folders or files, globs, JSON Lines or pickles")->required();
    add_included(to);
  };
  const auto add_output = [&](CLI::App* to, const char* help) {
    return to->add_option("-o,--output", arguments.output, help)
        ->required()
        ->type_name("PATH")
        ->check([](const std::string& path) { return path.empty() ? "the path is empty" : ""; });
  };

  const auto add_device = [&](CLI::App* to) {
    to->add_option("--device", arguments.device, "auto is a GPU if there is one")
        ->default_val("auto")
        ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  };
  const auto add_compute = [&](CLI::App* to) {
    add_device(to);
    to->add_option("--precision", arguments.precision, "Of the encoder's products; 16 bits use a GPU's tensor cores")
        ->default_val("fp32")
        ->check(CLI::IsMember({"fp32", "fp16", "bf16"}));
  };
  const auto add_pooling = [&](CLI::App* to, const char* help = "Instead of the model's own pooling") {
    to->add_option("--pool", arguments.pooling, help)
        ->check(CLI::IsMember({"mean", "max", "cls", "hidden", "projection"}));
  };
  const auto add_indexing = [&](CLI::App* to, const char* about_top) {
    add_model(to);
    to->add_option("SOURCE_DIR", arguments.inputs, "Folders or files of source code")->required();
    to->add_option("--top", arguments.top, about_top)->check(CLI::Range(1, INT32_MAX));
    to->add_option("--min-lines", arguments.min_lines, "Leave out shorter functions")->check(CLI::Range(1, INT32_MAX));
    to->add_option("--index", arguments.index, "Keep the indexes here, instead of in ~/.cache/cognate/indexes")
        ->type_name("DIR");
    to->add_flag("--json", arguments.json, "Print one JSON array");
    add_pooling(to);
    add_compute(to);
    add_included(to);
  };
  const auto add_types = [&](CLI::App* to) {
    to->add_option("--types", arguments.types, "For ContraCode's type model: its target_wl, if that is not beside it")
        ->type_name("PATH");
  };
  const auto add_trial = [&](CLI::App* to) {
    to->add_option("--task", arguments.task, "If left out, the one that the model was fine-tuned for")
        ->check(CLI::IsMember({"clones", "search", "trace", "types", "names", "summaries", "deobfuscate"}));
    add_pooling(to, "For clones, search and trace: instead of the model's own pooling");
    to->add_option("--top", arguments.top, "For clones, search and trace: how many answers to write for each query")
        ->check(CLI::Range(1, INT32_MAX));
    to->add_option("--beam", arguments.beam, "Instead of the decoder's own beam; 1 is greedy")
        ->check(CLI::Range(1, 256));
    to->add_option("--max-length", arguments.max_length, "Instead of the model's own limit on an input's tokens")
        ->check(CLI::Range(3, 65536));
    to->add_option("--language", arguments.language, "Of rows that name none; if left out, it is guessed");
    to->add_flag("--skip-broken", arguments.skip_broken,
                 "Leave out broken rows and files, which are otherwise an error");
    add_types(to);
    add_compute(to);
  };

  CLI::App* sub = command("pretrain", pretrain, "Train an encoder as a YAML file says");
  sub->add_option("CONFIG", arguments.source, "The YAML file")->required();
  add_settings(sub);

  sub = command("finetune", finetune, "Train for the task that a YAML file names");
  sub->add_option("CONFIG", arguments.source, "The YAML file")->required();
  add_settings(sub);

  sub = command("resume", resume, "Continue a run from its newest checkpoint");
  sub->add_option("RUN_DIR", arguments.source, "The run folder, or a pretraining checkpoint of ContraCode's")
      ->required();
  sub->add_option("--config", arguments.config, "For ContraCode's checkpoint: the YAML file of the new run")
      ->type_name("PATH");
  add_settings(sub);

  sub = command("plan", plan, "Show the memory that a config needs and its steps in an epoch, without training");
  sub->add_option("CONFIG", arguments.source, "The YAML file")->required();
  add_settings(sub);
  sub->add_flag("--json", arguments.json, "Print one JSON object");

  sub = command("report", write_report, "Write a run's curves, sample pairs and config as one HTML page");
  sub->add_option("RUN_DIR", arguments.source, "The run folder; its run may still be going")->required();
  add_output(sub, "The file to write, instead of RUN_DIR/report.html")->required(false);

  sub = command("doctor", doctor, "Describe this build and machine, and check that they train as they should");
  add_device(sub);
  sub->add_flag("--json", arguments.json, "Print one JSON object");

  command("options", print_options, "List every config key with its default, as Markdown");

  sub = command("export", export_model, "Write a model's encoder and tokenizer for use elsewhere");
  add_model(sub);
  sub->add_option("--format", arguments.format, "The format")
      ->default_val("safetensors")
      ->check(CLI::IsMember({"safetensors", "pytorch", "huggingface", "onnx"}));
  add_types(sub);
  sub->add_option("--precision", arguments.precision, "Of the weights")
      ->default_val("fp32")
      ->check(CLI::IsMember({"fp32", "fp16"}));
  sub->add_option("--pool", arguments.pooling,
                  "Instead of the model's own pooling; the projection head is then left out")
      ->check(CLI::IsMember({"mean", "max", "cls", "hidden"}));
  sub->add_option("--max-length", arguments.max_length, "Instead of the model's own limit on an input's tokens")
      ->check(CLI::Range(3, 65536));
  add_output(sub, "The folder to write; or for pytorch and onnx, one .pth, .pt or .onnx file");

  sub = command("inspect", inspect, "Check a model and describe it");
  add_model(sub);
  sub->add_flag("--json", arguments.json, "Print one JSON object");

  sub = command("embed", embed, "Write one float32 vector for each function, in input order");
  add_model(sub);
  add_inputs(sub);
  add_output(sub, "The .npy file to write");
  add_pooling(sub);
  add_compute(sub);
  sub->add_option("--rows", arguments.rows_file, "Also write each row's file, line and name, as JSON Lines")
      ->type_name("PATH");
  sub->add_flag("--skip-broken", arguments.skip_broken,
                "Leave out broken rows and files, which are otherwise an error");

  sub = command("search", search, "Find the functions that are most like some code, or that a text describes");
  add_indexing(sub, "How many results; 10 if left out");
  CLI::App* query = sub->add_option_group("Query")->footer("")->require_option(1);
  query->add_option("--code", arguments.code, "A file with the code to look for, or - for standard input")
      ->type_name("FILE");
  query->add_option("--text", arguments.text, "What the function does, in words")->type_name("QUERY");

  sub = command("clones", clones, "Find functions that are copies or near-copies of each other");
  add_indexing(sub, "How many results; if left out, 20, or all with --json");
  sub->add_option("--threshold", arguments.threshold, "The least cosine of a pair")
      ->capture_default_str()
      ->check(CLI::Range(-1.0, 1.0));

  sub = command("evaluate", evaluate, "Score a model on a task, beside a baseline");
  add_model(sub);
  add_inputs(sub, "--data");
  add_trial(sub);
  sub->add_option("--train", arguments.known,
                  "What the baseline of a head or decoder learns from, instead of the rest of --data")
      ->type_name("INPUT");
  sub->add_option("--adversarial", arguments.adversarial,
                  "For clones: also the worst case over this many transformed copies")
      ->check(CLI::Range(1, 256));
  sub->add_option("--predictions", arguments.output, "Also write the predictions to this file")->type_name("PATH");
  sub->add_flag("--json", arguments.json, "Print one JSON object");

  sub = command("predict", predict, "Write a model's predictions, which need no labels");
  add_model(sub);
  add_inputs(sub);
  add_trial(sub);
  add_output(sub, "The file to write, instead of standard output")->required(false);

  sub = command("score", score, "Score a file of predictions in CodeXGLUE's layout");
  sub->add_option("PREDICTIONS", arguments.source, "From `predict`, or from any other program")->required();
  sub->add_option("--task", arguments.task, "The task")
      ->required()
      ->check(CLI::IsMember({"clones", "search", "summaries"}));
  sub->add_option("--data", arguments.config, "The rows with the true answers; for summaries, also idx<TAB>text lines")
      ->required()
      ->type_name("PATH");
  sub->add_flag("--json", arguments.json, "Print one JSON object");

  sub = command("augment", augment_corpus, "Write each example and variants of it, as one JSON array a line");
  add_inputs(sub);
  sub->add_option("--language", arguments.language, "Of rows that name none; if left out, it is guessed");
  sub->add_option("--variants", arguments.variants, "How many of each example")
      ->capture_default_str()
      ->check(CLI::Range(1, 100'000));
  sub->add_option("--transforms", arguments.transforms, "Only these, always; or each with a chance, as in reformat=0.5")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  sub->add_flag("--preserving", arguments.preserving, "Leave out the transforms that can change behaviour");
  sub->add_flag("--whole-files", arguments.whole_files, "Do not split source files into functions");
  sub->add_option("--seed", arguments.seed, "Another seed gives other variants")->capture_default_str();
  sub->add_option("--preview", arguments.preview, "Show this many examples beside a variant, on standard error")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber);
  add_output(sub, "The file to write, instead of standard output")->required(false);

  sub = command("tokenizer", train_tokenizer, "Train a SentencePiece model that keeps every byte");
  add_inputs(sub);
  sub->add_option("--vocab-size", arguments.vocab_size, "How many pieces")
      ->default_val(tokenize::kDefaultVocabSize)
      ->check(CLI::Range(tokenize::kMinVocabSize, tokenize::kMaxVocabSize));
  add_output(sub, "The .model file to write");
}

}  // namespace cognate::cli
