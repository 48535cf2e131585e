#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "pickle/heap.h"
#include "pickle/memo.h"
#include "pickle/source.h"

namespace cognate::pickle {

/// The stack machine that a pickle is a program for. Where Python's would import or call, it only makes a Value.
class Machine {
 public:
  Machine(Source& source, std::string name, Limits limits);

  /// Carries out one instruction. False if that was STOP, which leaves the result as `only_value`.
  bool step();
  /// The value on the stack if it is alone there; else null.
  Node* only_value() const { return stack_.size() == 1 && marks_.empty() ? stack_.front() : nullptr; }
  void check(const Value* value) { heap_.check(value); }
  /// Frees all values, with the memo moved to `scratch`, and puts an empty list in place of `only_value`.
  Node* renew_list(const fs::path& scratch);

  /// What to tell the user.
  InputError explain(const Fault& fault) const;

 private:
  // Each of these carries out the instruction and returns true, if it is of its group.
  bool push_scalar(uint8_t code);
  bool build_container(uint8_t code);
  bool build_object(uint8_t code);
  bool manage_stack(uint8_t code);

  void read(char* buffer, size_t size);
  /// Little-endian.
  uint64_t read_number(size_t bytes);
  std::string read_bytes(uint64_t size);
  std::string read_line();
  uint64_t read_decimal_index();

  Node* push(Node* node);
  Node* push_new(Kind kind) { return push(heap_.make(kind)); }
  Node* make_text(Kind kind, std::string text);
  Node* read_global();
  Node* top();
  Node* pop();
  /// The top value, which is about to be changed: an object, or of this kind.
  Node* target(Kind kind);
  std::vector<const Value*> pop_values(size_t count);
  std::vector<const Value*> pop_to_mark();
  Node* make_sequence(Kind kind, std::vector<const Value*> items);
  void add_items(Kind kind, const std::vector<const Value*>& items);
  void add_entries(const std::vector<const Value*>& keys_and_values);
  void push_call(const Value* type, const Value* arguments, const Value* keywords = nullptr);

  Source* source_;
  std::string name_;
  uint64_t position_ = 0;
  uint64_t instruction_at_ = 0;
  Heap heap_;
  Memo memo_;
  std::vector<Node*> stack_;
  std::vector<size_t> marks_;  // sizes of the stack
};

}  // namespace cognate::pickle
