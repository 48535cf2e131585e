// The file is a line of JSON in kHeaderBytes, the vectors in a RowFormat, and a table in Protocol Buffers.

#include "infer/index.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <unordered_map>

#include "base/hash.h"
#include "base/protobuf.h"
#include "formats/json_file.h"

namespace cognate::infer {
namespace {

constexpr std::string_view kIndexFormat = "cognate-index";
constexpr int kIndexVersion = 1;
constexpr std::string_view kInt8Rows = "int8";
constexpr size_t kHeaderBytes = 16 << 10;

enum FileField : uint8_t { kPath = 1, kStamp, kFault, kFunction, kSkippedAs, kSkipped, kContent };
enum SkippedField : uint8_t { kNoun = 1, kCount };
enum FunctionField : uint8_t { kName = 1, kLine, kLastLine, kInner, kHash, kFirstRow, kRows, kQualifiedName };

std::string encode_function(const IndexedFunction& function, int64_t first_row, int64_t rows) {
  return protobuf::bytes(kName, function.name) + protobuf::integer(kLine, function.line) +
         protobuf::integer(kLastLine, function.last_line) + protobuf::integer(kInner, function.inner) +
         protobuf::integer(kHash, static_cast<int64_t>(function.hash)) + protobuf::integer(kFirstRow, first_row) +
         protobuf::integer(kRows, rows) + protobuf::bytes(kQualifiedName, function.qualified_name);
}

IndexedFunction decode_function(std::string_view message, std::string_view vectors, size_t row_bytes) {
  IndexedFunction function;
  uint64_t first = 0;
  uint64_t rows = 0;
  while (const auto field = protobuf::take_field(message, "the table")) {
    if (field->number == kName) function.name = field->bytes;
    if (field->number == kQualifiedName) function.qualified_name = field->bytes;
    if (field->number == kLine) function.line = static_cast<int32_t>(field->integer);
    if (field->number == kLastLine) function.last_line = static_cast<int32_t>(field->integer);
    if (field->number == kInner) function.inner = static_cast<int32_t>(field->integer);
    if (field->number == kHash) function.hash = field->integer;
    if (field->number == kFirstRow) first = field->integer;
    if (field->number == kRows) rows = field->integer;
  }
  const size_t all = vectors.size() / row_bytes;
  if (rows == 0 || first > all || rows > all - first) throw InputError("a function has no vectors");
  function.vectors = vectors.substr(first * row_bytes, rows * row_bytes);
  return function;
}

void decode_skipped(std::string_view message, Tally& skipped) {
  const auto noun = protobuf::find_field(message, kNoun, "the table");
  const auto count = protobuf::find_field(message, kCount, "the table");
  if (noun && count) skipped[std::string(noun->bytes)] = static_cast<int32_t>(count->integer);
}

IndexedFile decode_file(std::string_view message, std::string_view vectors, size_t row_bytes) {
  IndexedFile file;
  while (const auto field = protobuf::take_field(message, "the table")) {
    if (field->number == kPath) file.path = field->bytes;
    if (field->number == kStamp) file.stamp = field->integer;
    if (field->number == kContent) file.content = field->integer;
    if (field->number == kFault) file.fault = field->bytes;
    if (field->number == kSkippedAs && !field->bytes.empty()) file.skipped[std::string(field->bytes)] = 1;
    if (field->number == kSkipped) decode_skipped(field->bytes, file.skipped);
    if (field->number == kFunction) file.functions.push_back(decode_function(field->bytes, vectors, row_bytes));
  }
  return file;
}

/// Null if it is none of ours, or may not be read.
Json read_index_header(const fs::path& path) {
  if (::access(path.c_str(), R_OK) != 0) return {};
  std::string text(kHeaderBytes, '\0');
  text.resize(File(path, O_RDONLY).read(text.data(), text.size()));
  const Json header = Json::parse(text.substr(0, text.find('\n')), nullptr, /*allow_exceptions=*/false);
  const bool ours = header.is_object() && header.value("format", Json()) == kIndexFormat &&
                    header.value("format_version", Json()).is_number_integer();
  return ours ? header : Json();
}

Index decode_index(const Json& header, const fs::path& path) {
  const auto mapping = std::make_shared<const Mapping>(File(path, O_RDONLY));
  const std::string_view body = mapping->bytes().substr(std::min(kHeaderBytes, mapping->bytes().size()));
  const auto width = header.at("width").get<uint64_t>();
  const auto rows = header.at("rows").get<uint64_t>();
  const RowFormat format{static_cast<int64_t>(width), header.value("precision", "") == kInt8Rows};
  const size_t row_bytes = format.bytes();
  if (width == 0 || width > INT32_MAX || rows > body.size() / row_bytes ||
      header.at("xxh3") != to_hex(hash_bytes(body))) {
    throw InputError("it does not match its checksum");
  }
  const std::string_view vectors = body.substr(0, rows * row_bytes);
  std::string_view table = body.substr(vectors.size());
  Index index{format, {}, {mapping}};
  while (const auto file = protobuf::take_field(table, "the table")) {
    index.files.push_back(decode_file(file->bytes, vectors, row_bytes));
  }
  return index;
}

}  // namespace

void write_index(const Index& index, const IndexOrigin& origin, const fs::path& path) {
  constexpr size_t kBlockBytes = 1 << 20;
  constexpr size_t kPathBytes = 1000;
  Staged staged(path);
  File out(staged.path(), O_RDWR | O_CREAT | O_EXCL);
  std::string block(kHeaderBytes, ' ');
  block.back() = '\n';
  std::string table;
  std::unordered_map<uint64_t, int64_t> first_rows;
  int64_t rows = 0;
  for (const IndexedFile& file : index.files) {
    std::string message =
        protobuf::bytes(kPath, file.path) + protobuf::integer(kStamp, static_cast<int64_t>(file.stamp)) +
        protobuf::integer(kContent, static_cast<int64_t>(file.content)) + protobuf::bytes(kFault, file.fault);
    for (const auto& [noun, count] : file.skipped) {
      message += protobuf::bytes(kSkipped, protobuf::bytes(kNoun, noun) + protobuf::integer(kCount, count));
    }
    for (const IndexedFunction& function : file.functions) {
      const int64_t chunks = index.format.count(function.vectors);
      const auto [place, is_new] = first_rows.try_emplace(function.hash, rows);
      message += protobuf::bytes(kFunction, encode_function(function, place->second, chunks));
      if (!is_new) continue;
      rows += chunks;
      block += function.vectors;
      if (block.size() >= kBlockBytes) out.write(std::exchange(block, {}));
    }
    table += protobuf::bytes(1, message);
  }
  out.write(block);
  out.write(table);

  Json header = formats::format_header(kIndexFormat, kIndexVersion);
  header.update({{"folder", origin.folder.substr(0, kPathBytes)},
                 {"model", origin.model.substr(0, kPathBytes)},
                 {"fingerprint", to_hex(origin.fingerprint)},
                 {"width", index.format.width},
                 {"rows", rows},
                 {"xxh3", to_hex(hash_bytes(Mapping(out).bytes().substr(kHeaderBytes)))}});
  if (index.format.int8) header["precision"] = kInt8Rows;
  out.write_at(0, to_text(header, -1));
  staged.commit();
}

std::optional<Index> read_index(const fs::path& path, uint64_t fingerprint) {
  if (std::error_code missing; !fs::is_regular_file(path, missing)) return std::nullopt;
  const Json header = read_index_header(path);
  if (!header.is_null()) formats::check_format(header, kIndexFormat, kIndexVersion, path);
  const bool ours = !header.is_null() && header.value("fingerprint", Json()) == to_hex(fingerprint);
  const auto pass_over = [&] {
    spdlog::warn("{} is damaged or of another model, so it is made again", printable(path.string()));
    return std::nullopt;
  };
  try {
    return ours ? std::optional(decode_index(header, path)) : pass_over();
  } catch (const InputError&) {
    return pass_over();
  } catch (const Json::exception&) {
    return pass_over();
  }
}

std::string model_of_index(const fs::path& path) {
  const Json header = read_index_header(path);
  if (header.is_null() || header["format_version"] > kIndexVersion) return "";
  const Json model = header.value("model", Json());
  return model.is_string() ? model.get<std::string>() : "";
}

}  // namespace cognate::infer
