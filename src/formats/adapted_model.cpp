#include "formats/adapted_model.h"

#include "base/config/options_json.h"
#include "base/hash.h"

namespace cognate::formats {
namespace {

/// The projection head is trained whole, and so is in the checkpoint.
StoredModel::Names frozen_names(const StoredModel& base) {
  StoredModel::Names names = base.modules.at(models::kMainModule);
  std::erase_if(names, [](const auto& entry) { return entry.first.starts_with(models::kProjectionHead); });
  return names;
}

}  // namespace

models::BaseModel describe_base(const StoredModel& base) {
  constexpr uint64_t kBytesAtOnce = 1 << 20;
  Hasher hasher;
  std::string part;
  const auto add = [&](const archives::StoredTensor& tensor) {
    for (uint64_t done = 0; done < tensor.extent; done += part.size()) {
      part.resize(std::min(kBytesAtOnce, tensor.extent - done));
      tensor.file->read_at(tensor.offset + done, part.data(), part.size());
      hasher.add(part);
    }
  };
  for (const auto& entry : frozen_names(base)) {
    const archives::StoredTensor& tensor = base.contents.tensors.at(entry.second);
    add(tensor);
    if (tensor.row_steps) add(*tensor.row_steps);
  }
  return {base.path, to_hex(hasher.hash())};
}

Json describe_adapters(const models::Description& description) {
  return {{"options", options_to_json(description.options.lora)},
          {"base", description.base.path},
          {"base_xxh3", description.base.hash}};
}

void read_adapters_key(const Json& keys, StoredModel& stored) {
  Options table;
  stored.lora.declare(table.section("lora"));
  table.read(to_text({{"lora", keys.at("options")}}, -1), stored.config_path);
  table.validate();
  stored.base = {keys.at("base").get<std::string>(), keys.at("base_xxh3").get<std::string>()};
}

void put_base_under(StoredModel& stored, const StoredModel& base) {
  if (base.lora.is_on() || describe_base(base).hash != stored.base.hash) {
    throw InputError("{} holds adapters for other weights than those that {} has now; put the original back",
                     printable(stored.path), printable(stored.base.path));
  }
  for (const auto& [parameter, source] : frozen_names(base)) {
    const std::string name = std::string(kBaseTensors) + parameter;
    stored.contents.add(name, base.contents.tensors.at(source));
    for (const auto& entry : stored.adapters) stored.modules[entry.first][parameter] = name;
  }
}

}  // namespace cognate::formats
