// Standard output and standard error. Any thread may write.
#pragma once

#include <cstddef>
#include <string_view>

namespace warpemu::cli::console {

/// Keeps files that are opened later from taking the number of a closed standard stream. Using that still fails.
void reserve_streams();

/// To standard output, through a buffer. Once a write has failed, it does nothing.
void print(std::string_view text);
void flush();
/// Whether standard output takes no more: its reader has gone, or its disk is full.
[[nodiscard]] bool output_failed();
/// Flushes, and throws `InputError` if output was lost. A reader that has gone, such as `head`, has lost nothing.
void finish();
[[nodiscard]] bool output_is_terminal();
/// That terminal's width, or 80.
[[nodiscard]] std::size_t output_columns();

/// A line or more to standard error, after all that was printed so far. Adds a final newline where it is missing.
void report(std::string_view text);
/// The same, after `warpemu: error: `.
void report_error(std::string_view message);

/// A line on standard error that the next text replaces, if that is a terminal. An empty one clears it.
void show_status(std::string_view line);

}  // namespace warpemu::cli::console
