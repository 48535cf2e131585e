#include "cli/worker/request.h"

namespace cognate::cli {

ModelSource Request::model() const {
  ModelSource model = get("model");
  read("tokenizer", model.tokenizer);
  read("encoder", model.encoder);
  read("types", model.types);
  return model;
}

DeviceChoice Request::compute() const {
  DeviceChoice compute;
  read("device", compute.device);
  read("precision", compute.precision);
  read("dimensions", compute.dimensions);
  return compute;
}

Included Request::included() const {
  return {get<bool>("include_ignored"), get<bool>("include_vendored"), get<bool>("include_minified")};
}

void Request::read(IndexOptions& options) const {
  options.compute = compute();
  options.include = included();
  read("pool", options.pooling);
  read("exclude", options.exclude);
  read("min_lines", options.min_lines);
  read("index", options.index);
}

void Request::refuse(const char* name) const {
  throw InputError("{} is {}, which has the wrong type; see the function's help", name,
                   printable(trimmed(to_text(message_[name], -1))));
}

}  // namespace cognate::cli
