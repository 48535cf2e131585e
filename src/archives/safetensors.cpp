#include <algorithm>
#include <array>

#include "archives/readers.h"
#include "base/json.h"

namespace cognate::archives {

TensorFile read_safetensors(const SharedFile& file) {
  constexpr uint64_t kMaxHeaderBytes = 16 << 20;
  const uint64_t size = number_at(read_range(*file, 0, 8), 0, 8);
  if (size > kMaxHeaderBytes) refuse(*file, "its header is stated to be over 16 MiB");
  const uint64_t start = 8 + size;
  return with_json<SortedJson>(read_range(*file, 8, size), file->path(), [&](const SortedJson& header) {
    TensorFile contents;
    std::vector<std::array<uint64_t, 2>> ranges;
    for (const auto& [name, entry] : header.get_ref<const SortedJson::object_t&>()) {
      if (name == "__metadata__") {
        if (!entry.is_null()) entry.get_to(contents.notes);
        continue;
      }
      const auto whole = [](const SortedJson& list) {
        return std::ranges::all_of(list, &SortedJson::is_number_unsigned);
      };
      if (!whole(entry.at("shape")) || !whole(entry.at("data_offsets")))
        refuse(*file, name + " has an impossible size");
      const auto [begin, end] = ranges.emplace_back(entry.at("data_offsets").get<std::array<uint64_t, 2>>());
      StoredTensor tensor{file,
                          element_type(entry.at("dtype").get<std::string>()),
                          entry.at("shape").get<std::vector<int64_t>>(),
                          {},
                          start + begin};
      if (begin > end || end > file->size() - start || !tensor.fit_into(end - begin) ||
          (tensor.type != nullptr && tensor.extent != end - begin)) {
        refuse(*file, "the data of " + name + " is past its end or has the wrong size");
      }
      contents.add(name, std::move(tensor));
    }
    std::ranges::sort(ranges);
    if (std::ranges::adjacent_find(ranges, [](auto a, auto b) { return a[1] > b[0]; }) != ranges.end()) {
      refuse(*file, "the data of two tensors overlap");
    }
    return contents;
  });
}

}  // namespace cognate::archives
