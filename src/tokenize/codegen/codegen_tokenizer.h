#pragma once

// The tokenizer of TransCoder and DOBF: code tokens, then fastBPE or RoBERTa's BPE, then the checkpoint's dictionary.

#include "base/json.h"
#include "tokenize/splitter.h"

namespace cognate::tokenize {

/// "left right", from a line of fastBPE's codes; none if it is no such line.
std::optional<std::string> merge_of_codes_line(std::string_view line);

/// `words` is the dictionary, by id. Messages call the merges `source`.
Tokenizer make_codegen_tokenizer(const std::vector<std::string>& words, const std::vector<std::string>& merges,
                                 const std::string& source);
Tokenizer make_codegen_tokenizer(const std::vector<std::string>& words, const Tokenizer& roberta,
                                 const std::string& source);

bool is_codegen_tokenizer(const SortedJson& document);
/// Throws Unsupported, or a JSON exception.
std::shared_ptr<const Splitter> read_codegen_tokenizer(const SortedJson& document, const std::string& source);

}  // namespace cognate::tokenize
