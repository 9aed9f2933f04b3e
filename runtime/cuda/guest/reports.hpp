// What the libraries tell the user: on standard error, and in the file that `WARPEMU_REPORTS` names.
#pragma once

#include <string_view>

namespace warpemu::cuda {

/// Adds a final newline where it is missing. Reports of different threads and processes do not mix.
void report(std::string_view text) noexcept;

/// Lets `report_from_signal` reach the file too.
void prepare_reports();
/// For whole lines, from a signal handler.
void report_from_signal(std::string_view lines) noexcept;

/// Says why the code at `caller` cannot have the private tables of NVIDIA's driver, once for each library that asks.
void explain_private_tables(const void* caller);

}  // namespace warpemu::cuda
