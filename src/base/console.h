#pragma once

#include <string_view>

namespace cognate {

/// Sends the log to standard error, with "warning: " and "error: " before such lines.
void start_console_log();

/// The width of standard error in columns; 0 if it is not a terminal that can redraw a line.
int terminal_width();

/// Replaces the line that stays below the log on a terminal. An empty one removes it. Thread-safe.
void show_status(std::string_view line);

}  // namespace cognate
