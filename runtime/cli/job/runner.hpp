// Carrying out a job.
#pragma once

#include <filesystem>

#include "isa/device.hpp"
#include "runtime/cli/job/job.hpp"
#include "runtime/cli/status.hpp"

namespace warpemu::emulator {
class Observer;
}

namespace warpemu::cli {

/// Reads or compiles one of the job's files.
[[nodiscard]] std::string read_ptx(const Text& file, const Job& job, const isa::DeviceProfile& profile);

/// Reads, compiles and links the job's PTX.
[[nodiscard]] Module load_quietly(Device& device, const Job& job);
/// The same, and reports any warnings.
[[nodiscard]] Module load_module(Device& device, const Job& job);

/// Checks all that it can before the first launch, and throws for bad input. Reports faults and mismatches itself, and
/// unless `quiet`, also what matched and what was saved. `digests` is a file for a hash of each buffer at the end.
/// A `guest` watches the run.
[[nodiscard]] Status run_job(const Job& job, bool quiet, const std::filesystem::path& digests = {},
                             emulator::Observer* guest = nullptr);

}  // namespace warpemu::cli
