// From the page's editor and form to a job, which names no file.
#pragma once

#include "isa/device.hpp"
#include "runtime/cli/job/job.hpp"
#include "runtime/playground/json.hpp"

namespace warpemu::playground {

/// What diagnostics call the editor's text.
inline constexpr std::string_view ptx_name = "kernel.ptx";

/// One of those that are built in.
[[nodiscard]] const isa::DeviceProfile& read_device(const Fields& setup);
[[nodiscard]] Options read_options(const Fields& setup);
[[nodiscard]] cli::Job read_job(const Fields& setup);

}  // namespace warpemu::playground
