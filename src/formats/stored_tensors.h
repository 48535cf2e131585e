#pragma once

// Between tensors in memory and tensors in files.

#include <string>
#include <string_view>

#include "archives/tensor_file.h"
#include "nn/module.h"

namespace cognate::formats {

const archives::ElementType& element_type_of(const at::Tensor& tensor);
/// Of a dense tensor on the CPU.
std::string_view raw_bytes(const at::Tensor& dense);

/// Throws an InputError, which calls the tensor `name`, unless it has the shape of `target` and is as floating as it.
void check_fits(const archives::StoredTensor& stored, const std::string& name, const at::Tensor& target);
/// Checks, and then fills `target`, converting between floating types.
void read_into(const archives::StoredTensor& stored, const std::string& name, const at::Tensor& target);

}  // namespace cognate::formats
