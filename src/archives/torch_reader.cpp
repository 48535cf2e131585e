// What torch.save writes: a pickle whose tensors are views of storages, which lie elsewhere in the file.

#include <algorithm>

#include "archives/readers.h"
#include "archives/zip.h"
#include "base/error.h"
#include "base/text.h"
#include "pickle/pickle.h"

namespace cognate::archives {
namespace {

using pickle::Kind;
using pickle::Value;

struct Range {
  uint64_t offset, size;
  uint32_t checksum = 0;
};

/// Gathers the tensors and plain values of a pickle under their paths. All else stays inert, and is passed over.
class Flattener {
 public:
  explicit Flattener(SharedFile file) : file_(std::move(file)) {}

  void walk(const Value& value, const std::string& path) {
    constexpr uint64_t kMaxBytes = 256 << 20;
    bytes_ += 128 + path.size() + value.text.size();
    if (bytes_ > kMaxBytes) refuse(*file_, "it holds over 256 MiB of names");
    const auto inside = [&](const std::string& name) { return path.empty() ? name : path + "/" + name; };
    if (const auto text = as_text(value)) {
      contents_.notes[path] = *text;
    } else if (value.is_call_of("torch._utils._rebuild_tensor_v2") ||
               value.is_call_of("torch._utils._rebuild_tensor")) {
      add_view(value.arguments->items, path);
    } else if (value.is_call_of("torch._utils._rebuild_parameter") ||
               value.is_call_of("torch._utils._rebuild_parameter_with_state")) {
      walk(item(value.arguments->items, 0), path);
    } else if (value.kind == Kind::kList || value.kind == Kind::kTuple) {
      for (size_t i = 0; i < value.items.size(); ++i) walk(*value.items[i], inside(std::to_string(i)));
    } else if (value.kind == Kind::kDict || value.kind == Kind::kObject) {
      for (const auto& [key, entry] : entries_of(value)) walk(*entry, inside(as_text(*key).value_or("?")));
    }
  }

  /// The legacy format can be read only if the type of every storage is known, wherever it is used.
  void find_storages(const Value& value) {
    if (value.kind == Kind::kPersistentId) read_storage(value);
    for (const Value* inner : {value.arguments, value.keywords, value.state}) {
      if (inner != nullptr) find_storages(*inner);
    }
    for (const Value* inner : value.items) find_storages(*inner);
    for (const Value::Entry& entry : value.entries) find_storages(*entry.value);
  }

  /// The size of an element of the storage with this key.
  uint64_t element_bytes(const std::string& key) const {
    const auto found = storage_types_.find(key);
    if (found == storage_types_.end() || found->second == nullptr) refuse(*file_, "a storage is of no known type");
    return found->second->bytes;
  }

  TensorFile finish(const std::map<std::string, Range>& storages) && {
    for (View& view : views_) {
      const auto storage = storages.find(view.key);
      if (storage == storages.end()) refuse(*file_, "the data of " + view.path + " is missing");
      const auto [offset, size, checksum] = storage->second;
      const uint64_t element = view.tensor.type == nullptr ? 1 : view.tensor.type->bytes;
      if (view.first > size / element || !view.tensor.fit_into(size - view.first * element)) {
        refuse(*file_, view.path + " reaches outside its data");
      }
      view.tensor.offset = offset + view.first * element;
      if (view.tensor.extent == size) view.tensor.checksum = checksum;
      contents_.add(view.path, std::move(view.tensor));
    }
    return std::move(contents_);
  }

 private:
  struct View {
    std::string path;
    std::string key;
    uint64_t first;  // element of the storage
    StoredTensor tensor;
  };

  static std::optional<std::string> as_text(const Value& value) {
    if (value.kind == Kind::kString) return value.text;
    if (value.kind == Kind::kInteger || value.kind == Kind::kBool) return std::to_string(value.integer);
    if (value.kind == Kind::kFloat) return fmt::format("{}", value.real);
    return std::nullopt;
  }

  /// Python 2 gives an OrderedDict its pairs as an argument.
  static std::vector<Value::Entry> entries_of(const Value& value) {
    std::vector<Value::Entry> entries = value.entries;
    if (!value.is_call_of("collections.OrderedDict") || value.arguments->items.empty()) return entries;
    for (const Value* pair : value.arguments->items[0]->items) {
      if (pair->items.size() == 2) entries.push_back({pair->items[0], pair->items[1]});
    }
    return entries;
  }

  const Value& item(const std::vector<const Value*>& items, size_t index) const {
    if (index >= items.size()) refuse(*file_, "a tensor is malformed");
    return *items[index];
  }

  int64_t count(const Value& value) const {
    if (value.kind != Kind::kInteger || value.integer < 0) refuse(*file_, "a tensor has an impossible size or offset");
    return value.integer;
  }

  std::vector<int64_t> counts(const Value& list) const {
    std::vector<int64_t> numbers;
    numbers.reserve(list.items.size());
    for (const Value* number : list.items) numbers.push_back(count(*number));
    return numbers;
  }

  /// ("storage", type, key, device, size), and in the legacy format None or (key, first, size) for a part of it.
  View read_storage(const Value& id) {
    if (id.kind != Kind::kPersistentId) refuse(*file_, "a tensor has no storage");
    const std::vector<const Value*>& fields = id.arguments->items;
    if (item(fields, 0).text != "storage") return {};  // the class of a pickled module
    const std::string& type_name = item(fields, 1).text;
    const auto types = element_types();
    const auto type = std::ranges::find(types, type_name.substr(type_name.rfind('.') + 1), &ElementType::torch_storage);
    View view{"", as_text(item(fields, 2)).value_or(""), 0, {}};
    if (fields.size() > 5 && fields[5]->kind != Kind::kNone) view.first = count(item(fields[5]->items, 1));
    view.tensor.file = file_;
    view.tensor.type = type == types.end() ? nullptr : &*type;
    storage_types_[view.key] = view.tensor.type;
    return view;
  }

  /// (storage, first element, shape, strides, ...)
  void add_view(const std::vector<const Value*>& arguments, const std::string& path) {
    View view = read_storage(item(arguments, 0));
    view.path = path;
    view.first += count(item(arguments, 1));
    view.tensor.shape = counts(item(arguments, 2));
    view.tensor.strides = counts(item(arguments, 3));
    bytes_ += 16 * view.tensor.shape.size() + view.key.size();
    views_.push_back(std::move(view));
  }

  SharedFile file_;
  TensorFile contents_;
  std::vector<View> views_;
  std::map<std::string, const ElementType*> storage_types_;
  uint64_t bytes_ = 0;
};

[[noreturn]] void refuse_big_endian(const File& file) {
  throw InputError("{} was saved on a big-endian machine; save it again on another", printable(file.path().string()));
}

}  // namespace

TensorFile read_torch_zip(const SharedFile& file) {
  const std::string name = file->path().string();
  const std::map<std::string, ZipEntry> entries = list_zip(*file);
  const auto index =
      std::ranges::find_if(entries, [](const auto& entry) { return entry.first.ends_with("/data.pkl"); });
  if (index == entries.end()) {
    throw InputError("{} is a zip archive, but not one of torch.save's; unpack it and give the model inside",
                     printable(name));
  }
  const std::string folder = index->first.substr(0, index->first.rfind('/') + 1);
  if (entries.contains(folder + "constants.pkl")) {
    throw InputError("{} is a TorchScript program, which is not supported; save its state_dict() instead",
                     printable(name));
  }
  const auto order = entries.find(folder + "byteorder");
  if (order != entries.end() && read_zip_entry(*file, order->second) != "little") refuse_big_endian(*file);

  const std::string pickled = read_zip_entry(*file, index->second);
  pickle::MemorySource source(pickled);
  Flattener flattener(file);
  flattener.walk(pickle::Document(source, name).root(), "");
  std::map<std::string, Range> storages;
  for (const auto& [path, entry] : entries) {
    if (path.starts_with(folder + "data/"))
      storages[path.substr(folder.size() + 5)] = {entry.offset, entry.size, entry.checksum};
  }
  return std::move(flattener).finish(storages);
}

/// Five pickles: a magic number, a version, facts about the machine, the object, and the keys of its storages. Then for
/// each key, a count of elements and the elements.
TensorFile read_torch_legacy(const SharedFile& file) {
  const std::string name = file->path().string();
  pickle::FileSource source(*file);
  const auto next = [&] { return pickle::Document(source, name); };
  if (const pickle::Document magic = next(); magic.root().text != "119547037146038801333356") {
    throw InputError("{} is a pickle of {}, not a file of torch.save's; nothing in it was run. Give a model",
                     printable(name), printable(magic.root().describe()));
  }
  next();
  const pickle::Document machine = next();
  const Value* little_endian = machine.root().find("little_endian");
  if (little_endian != nullptr && little_endian->integer == 0) refuse_big_endian(*file);
  Flattener flattener(file);
  const pickle::Document object = next();
  flattener.walk(object.root(), "");
  flattener.find_storages(object.root());

  const pickle::Document keys = next();
  std::map<std::string, Range> storages;
  uint64_t offset = source.position();
  for (const Value* key : keys.root().items) {
    const uint64_t count = number_at(read_range(*file, offset, 8), 0, 8);
    offset += 8;
    const uint64_t element = flattener.element_bytes(key->text);
    if (count > (file->size() - offset) / element) refuse(*file, "a storage reaches past its end");
    storages[key->text] = {offset, count * element};
    offset += count * element;
  }
  return std::move(flattener).finish(storages);
}

}  // namespace cognate::archives
