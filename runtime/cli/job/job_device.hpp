// The device on which a command runs a job.
#pragma once

#include <warpemu/device.hpp>

namespace warpemu::emulator {
class Observer;
}

namespace warpemu::internal {
class Tools;
}

namespace warpemu::cli {

/// Its tools report only when they are told to finish, so a job that is refused or given up leaves older reports alone.
class JobDevice : public Device {
 public:
  /// A `guest` watches the run, and must outlive the device.
  explicit JobDevice(const Options& options, emulator::Observer* guest = nullptr);
  JobDevice(const JobDevice&) = delete;
  JobDevice& operator=(const JobDevice&) = delete;
  ~JobDevice();

  [[nodiscard]] internal::Tools& tools() const;
};

}  // namespace warpemu::cli
