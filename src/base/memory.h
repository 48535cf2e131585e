#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cognate {

/// The memory that this process holds now; 0 where the system does not say.
uint64_t resident_bytes();

/// The memory that could still be taken: what the system has free, within the limits of this process's cgroups.
/// `root` is where /proc and /sys are.
int64_t available_bytes(const std::filesystem::path& root = "/");

/// Stops malloc from raising the amount of free memory that it keeps in each thread's heap, where
/// `release_freed_memory` cannot reach it. Affects the whole process.
void keep_heaps_small();
/// Gives the heap's free pages back to the system.
void release_freed_memory();

/// From "11GB", "1.5 GiB" or a number of bytes.
std::optional<int64_t> parse_bytes(std::string_view text);
/// Rounded, for people: "1.52 GB", "73 MB".
std::string describe_bytes(int64_t bytes);

}  // namespace cognate
