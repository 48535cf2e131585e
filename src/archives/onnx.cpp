#include "archives/onnx.h"

#include <fcntl.h>

#include <algorithm>

#include "archives/readers.h"
#include "base/error.h"
#include "base/protobuf.h"
#include "base/text.h"

namespace cognate::archives {
namespace {

// Field numbers from onnx.proto.
enum ModelField { kIrVersion = 1, kProducer = 2, kGraph = 7, kOperatorSet = 8, kMetadata = 14 };
enum GraphField { kNode = 1, kGraphName = 2, kInitializer = 5, kInput = 11, kOutput = 12 };
enum NodeField { kNodeInput = 1, kNodeOutput = 2, kOperator = 4, kAttribute = 5 };
enum AttributeField { kAttributeName = 1, kFloat = 2, kInt = 3, kString = 4, kTensor = 5, kInts = 8, kKind = 20 };
enum TensorField { kDimension = 1, kDataType = 2, kTensorName = 8, kRawData = 9 };

constexpr uint64_t kMaxModelBytes = INT32_MAX;
constexpr std::string_view kOurName = "cognate";

std::string tensor_header(const std::string& name, const ElementType& type, std::span<const int64_t> shape,
                          size_t size) {
  std::string fields;
  for (const int64_t length : shape) fields += protobuf::integer(kDimension, length);
  return fields + protobuf::integer(kDataType, static_cast<int64_t>(type.onnx)) + protobuf::bytes(kTensorName, name) +
         protobuf::bytes_header(kRawData, size);
}

/// The number that names an attribute's kind is one less than that of the field that holds it.
std::string attribute(const std::string& name, AttributeField field, const std::string& value) {
  return protobuf::bytes(kAttribute,
                         protobuf::bytes(kAttributeName, name) + value + protobuf::integer(kKind, field - 1));
}

std::string value_info(const std::string& name, const ElementType& type, const OnnxGraph::Dimensions& dimensions) {
  std::string shape;
  for (const auto& dimension : dimensions) {
    const int64_t* size = std::get_if<int64_t>(&dimension);
    shape +=
        protobuf::bytes(1, size != nullptr ? protobuf::integer(1, *size) : protobuf::bytes(2, std::get<1>(dimension)));
  }
  const std::string tensor = protobuf::integer(1, static_cast<int64_t>(type.onnx)) + protobuf::bytes(2, shape);
  return protobuf::bytes(1, name) + protobuf::bytes(2, protobuf::bytes(1, tensor));
}

template <typename Number>
std::string_view bytes_of_array(std::span<const Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

void read_initializer(const SharedFile& file, std::string_view whole, std::string_view message, TensorFile& into) {
  StoredTensor tensor{file, nullptr, {}, {}};
  std::string name;
  uint64_t size = 0;
  while (const auto field = protobuf::take_field(message, file->path().native())) {
    if (field->number == kDimension) tensor.shape.push_back(static_cast<int64_t>(field->integer));
    if (field->number == kTensorName) name = field->bytes;
    if (field->number == kDataType) {
      const auto type = std::ranges::find(element_types(), field->integer, &ElementType::onnx);
      tensor.type = type == element_types().end() ? nullptr : &*type;
    }
    if (field->number == kRawData && !field->bytes.empty()) {
      tensor.offset = field->bytes.data() - whole.data();
      size = field->bytes.size();
    }
  }
  if (!tensor.fit_into(size) || tensor.extent != size) refuse(*file, "the data of " + name + " has the wrong size");
  if (const std::string_view suffix = OnnxGraph::kTransposed; name.ends_with(suffix)) {
    name.resize(name.size() - suffix.size());
    std::ranges::reverse(tensor.shape);
    std::ranges::reverse(tensor.strides);
  }
  into.add(name, std::move(tensor));
}

void attach_steps(TensorFile& contents) {
  for (auto& [name, tensor] : contents.tensors) {
    if (tensor.type != element_type("I8") || tensor.shape.size() != 2) continue;
    const auto steps = contents.tensors.extract(name + OnnxGraph::kSteps);
    if (!steps) continue;
    std::erase(contents.order, steps.key());
    tensor.row_steps = std::make_shared<const StoredTensor>(steps.mapped());
  }
}

}  // namespace

OnnxGraph::Name OnnxGraph::input(const Name& name, const ElementType& type, const Dimensions& dimensions) {
  fields_ += protobuf::bytes(kInput, value_info(name, type, dimensions));
  return name;
}

void OnnxGraph::output(const Name& name, const Name& value, const ElementType& type, const Dimensions& dimensions) {
  add_node("Identity", {value}, {name}, "");
  fields_ += protobuf::bytes(kOutput, value_info(name, type, dimensions));
}

OnnxGraph::Name OnnxGraph::weight(const Name& name, const ElementType& type, std::span<const int64_t> shape,
                                  std::string_view data) {
  const std::string header = tensor_header(name, type, shape, data.size());
  weights_.emplace_back(protobuf::bytes_header(kInitializer, header.size() + data.size()) + header, data);
  return name;
}

OnnxGraph::Name OnnxGraph::constant(const ElementType& type, const std::vector<int64_t>& shape, std::string_view data) {
  Name name = fmt::format("constant_{}", values_++);
  const std::string tensor = tensor_header(name, type, shape, data.size()).append(data);
  add_node("Constant", {}, {name}, attribute("value", kTensor, protobuf::bytes(kTensor, tensor)));
  return name;
}

OnnxGraph::Name OnnxGraph::byte(uint8_t value) {
  return constant(*element_type("U8"), {}, bytes_of_array<uint8_t>({&value, 1}));
}

OnnxGraph::Name OnnxGraph::integer(int64_t value) {
  return constant(*element_type("I64"), {}, bytes_of_array<int64_t>({&value, 1}));
}

OnnxGraph::Name OnnxGraph::integers(const std::vector<int64_t>& values) {
  return constant(*element_type("I64"), {std::ssize(values)}, bytes_of_array<int64_t>(values));
}

OnnxGraph::Name OnnxGraph::real(float value) {
  return constant(*element_type("F32"), {}, bytes_of_array<float>({&value, 1}));
}

OnnxGraph::Name OnnxGraph::reals(std::span<const float> values) {
  return constant(*element_type("F32"), {std::ssize(values)}, bytes_of_array(values));
}

OnnxGraph::Name OnnxGraph::operator()(std::string_view op, const Names& inputs, const Attributes& attributes) {
  return apply(op, inputs, attributes, 1)[0];
}

OnnxGraph::Names OnnxGraph::apply(std::string_view op, const Names& inputs, const Attributes& attributes,
                                  size_t outputs) {
  std::string encoded;
  for (const auto& [name, value] : attributes) {
    if (const auto* number = std::get_if<int64_t>(&value)) {
      encoded += attribute(name, kInt, protobuf::integer(kInt, *number));
    } else if (const auto* fraction = std::get_if<float>(&value)) {
      encoded += attribute(name, kFloat, protobuf::real(kFloat, *fraction));
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      encoded += attribute(name, kString, protobuf::bytes(kString, *text));
    } else {
      std::string list;
      for (const int64_t each : std::get<std::vector<int64_t>>(value)) list += protobuf::integer(kInts, each);
      encoded += attribute(name, kInts, list);
    }
  }
  Names names(outputs);
  for (Name& name : names) name = fmt::format("{}_{}", op, values_++);
  add_node(op, inputs, names, encoded);
  return names;
}

void OnnxGraph::add_node(std::string_view op, const Names& inputs, const Names& outputs,
                         const std::string& attributes) {
  std::string node;
  for (const Name& name : inputs) node += protobuf::bytes(kNodeInput, name);
  for (const Name& name : outputs) node += protobuf::bytes(kNodeOutput, name);
  fields_ += protobuf::bytes(kNode, node + protobuf::bytes(kOperator, op) + attributes);
}

void OnnxGraph::write(const fs::path& path, const std::map<std::string, std::string>& metadata) const {
  const std::string graph = protobuf::bytes(kGraphName, "encoder") + fields_;
  uint64_t size = graph.size();
  for (const auto& [header, data] : weights_) size += header.size() + data.size();
  std::string tail = protobuf::bytes(kOperatorSet, protobuf::bytes(1, "") + protobuf::integer(2, 17));
  for (const auto& [key, value] : metadata) {
    tail += protobuf::bytes(kMetadata, protobuf::bytes(1, key) + protobuf::bytes(2, value));
  }
  const std::string head =
      protobuf::integer(kIrVersion, 8) + protobuf::bytes(kProducer, kOurName) + protobuf::bytes_header(kGraph, size);
  if (head.size() + size + tail.size() > kMaxModelBytes) {
    throw InputError(
        "this model needs {} bytes, and an ONNX file holds 2 GiB; try a narrower --precision, or another format", size);
  }
  File file(path, O_WRONLY | O_CREAT | O_EXCL);
  file.write(head + graph);
  for (const auto& [header, data] : weights_) {
    file.write(header);
    file.write(data);
  }
  file.write(tail);
}

bool OnnxGraph::wrote(const File& file) {
  // A Protocol Buffers library writes fields by their numbers, and so a graph's nodes before its name.
  const Mapping whole(file);
  const std::string& source = file.path().native();
  std::string_view graph = protobuf::find_field(whole.bytes(), kGraph, source).value_or(protobuf::Field{}).bytes;
  return protobuf::take_field(graph, source).value_or(protobuf::Field{}).number == kGraphName;
}

TensorFile read_onnx(const SharedFile& file) {
  const std::string& source = file->path().native();
  const std::string mark = protobuf::bytes(kProducer, kOurName);
  if (file->size() > kMaxModelBytes || read_range(*file, 2, mark.size()) != mark) {
    throw InputError("{} looks like an ONNX model that Cognate did not export; give the model that it was made from",
                     printable(source));
  }
  const std::string whole = read_range(*file, 0, file->size());
  TensorFile contents;
  std::string_view model = whole;
  while (auto field = protobuf::take_field(model, source)) {
    const auto text = [&](uint64_t number) {
      return std::string(protobuf::find_field(field->bytes, number, source).value_or(protobuf::Field{}).bytes);
    };
    if (field->number == kMetadata) contents.notes[text(1)] = text(2);
    if (field->number != kGraph) continue;
    while (const auto part = protobuf::take_field(field->bytes, source)) {
      if (part->number == kInitializer) read_initializer(file, whole, part->bytes, contents);
    }
  }
  attach_steps(contents);
  return contents;
}

}  // namespace cognate::archives
