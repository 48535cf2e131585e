#pragma once

#include <functional>
#include <string_view>

namespace cognate {

/// Sends the log to standard error, with "warning: " and "error: " before such lines.
void start_console_log();

/// From now on `listener` gets all that the console would show on a terminal of this width, or with 0 on none. `kind`
/// is "info", "warning", "error" or "status". No other thread may be logging.
void divert_console(std::function<void(std::string_view kind, std::string_view text)> listener, int width);

/// From now on only errors are shown, after `speaker` and a colon; and no status line.
void keep_console_for_errors(std::string_view speaker);

/// The width of standard error in columns; 0 if it is not a terminal that can redraw a line, or the log goes elsewhere.
int terminal_width();

/// Replaces the line that stays below the log on a terminal. An empty one removes it. Thread-safe.
void show_status(std::string_view line);

}  // namespace cognate
