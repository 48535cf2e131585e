#pragma once

// What Cognate itself writes, so that it is neither read as a corpus nor taken for a user's.

#include <filesystem>
#include <string_view>

namespace cognate::data {

/// Whether a run has been started in this folder.
bool is_run_folder(const std::filesystem::path& folder);

/// Whether it lies in a run folder, and is one of the run's.
bool is_part_of_run(const std::filesystem::path& path);

bool is_checkpoint_folder(const std::filesystem::path& folder);

/// A checkpoint, an export, or another program's folder of the same layout.
bool is_model_folder(const std::filesystem::path& folder);

/// An export for Hugging Face may hold a Python file.
bool is_export_with_code(const std::filesystem::path& folder);

// Given a file's first bytes: whether its first line has just the keys that Cognate writes.
bool starts_places_of_rows(std::string_view start);
bool starts_predictions(std::string_view start);

}  // namespace cognate::data
