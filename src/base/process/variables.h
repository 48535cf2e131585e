#pragma once

// The environment's variables. Of several names, the first that is set and not empty counts.

#include <filesystem>
#include <initializer_list>
#include <string>

namespace cognate {

std::string variable(std::initializer_list<const char*> names, std::string fallback = "");
/// A leading `~/` becomes the home folder.
std::string expand_home(std::string path);
std::filesystem::path path_in(std::initializer_list<const char*> names, const std::filesystem::path& fallback);
/// Where this user's programs keep their caches.
std::filesystem::path user_cache_folder();

}  // namespace cognate
