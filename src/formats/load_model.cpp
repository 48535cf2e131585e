#include "formats/load_model.h"

#include "formats/checkpoint.h"
#include "formats/model_folder.h"

namespace cognate::formats {

fs::path locate_model(const fs::path& model) {
  if (is_checkpoint(model)) {
    verify_checkpoint(model);
    return model;
  }
  if (auto newest = newest_checkpoint(model)) return *std::move(newest);
  if (fs::exists(model / "config.json")) return model;
  const std::string name = printable(model.string());
  if (fs::exists(model / "config.yaml")) throw InputError("{}: this run has no checkpoint yet; resume it first", name);
  throw InputError("{} {}; give the folder of a Cognate run, checkpoint or export", name,
                   fs::exists(model) ? "is not a model that this version reads" : "does not exist");
}

models::Model load_model(const fs::path& model) {
  const fs::path folder = locate_model(model);
  models::Model loaded(read_description(folder));
  read_weights(folder, loaded);
  return loaded;
}

}  // namespace cognate::formats
