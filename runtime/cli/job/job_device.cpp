#include "runtime/cli/job/job_device.hpp"

#include "runtime/api/state.hpp"

namespace warpemu::cli {

using internal::Access;

JobDevice::JobDevice(const Options& options, emulator::Observer* guest)
    : Device(Access::watched_device(options, guest)) {}

JobDevice::~JobDevice() { tools().discard(); }

internal::Tools& JobDevice::tools() const { return Access::core(*this).tools; }

}  // namespace warpemu::cli
