#pragma once

// The socket on a worker's standard input, with the Python module at its other end. Each message is a line of JSON.

#include <optional>
#include <string_view>

#include "base/json.h"

namespace cognate::cli::channel {

/// None once the other end has closed. `{"$bytes": [...]}` stands for a string that need not be UTF-8.
std::optional<Json> receive();

/// `bytes` follow the line. False once the other end has closed. Thread-safe.
bool send(Json message, std::string_view bytes = {});

/// When the other end closes, this process gets SIGTERM: a run then saves and stops, and any other job just ends.
void stop_when_closed();

}  // namespace cognate::cli::channel
