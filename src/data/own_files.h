#pragma once

// What Cognate itself writes, so that it is neither read as a corpus nor taken for a user's.

#include <filesystem>
#include <string_view>

namespace cognate::data {

/// Whether a run has been started in this folder.
bool is_run_folder(const std::filesystem::path& folder);

/// Whether a run may make a file or folder of this name in its folder.
bool is_name_in_run(std::string_view name);

bool is_checkpoint_folder(const std::filesystem::path& folder);

/// An export for Hugging Face may hold a Python file.
bool is_export_with_code(const std::filesystem::path& folder);

}  // namespace cognate::data
