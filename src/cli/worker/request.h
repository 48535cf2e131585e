#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/json.h"
#include "cognate/search.h"

namespace cognate::cli {

/// A job and its arguments, under the names that they have in Python.
class Request {
 public:
  explicit Request(Json message) : message_(std::move(message)) {}

  const Json& message() const { return message_; }
  bool has(const char* name) const { return message_.contains(name) && !message_[name].is_null(); }

  /// None leaves `field` as it is. A value of another type is an InputError.
  template <typename Value>
  void read(const char* name, Value& field) const try {
    if (!has(name)) return;
    if (std::is_same_v<Value, int64_t> && !message_[name].is_number_integer()) refuse(name);
    message_[name].get_to(field);
  } catch (const Json::type_error&) {
    refuse(name);
  }

  template <typename Value>
  void read(const char* name, std::optional<Value>& field) const {
    if (has(name)) read(name, field.emplace());
  }

  template <typename Value = std::string>
  Value get(const char* name) const {
    Value value{};
    read(name, value);
    return value;
  }

  ModelSource model() const;
  DeviceChoice compute() const;
  Included included() const;
  void read(IndexOptions& options) const;

 private:
  [[noreturn]] void refuse(const char* name) const;

  Json message_;
};

}  // namespace cognate::cli
