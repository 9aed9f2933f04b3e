// The file in which one process leaves its launches for `warpemu record`. Whenever the process ends, it is readable.
#pragma once

#include <filesystem>
#include <optional>

#include "runtime/recorder/capture.hpp"

namespace warpemu::cuda::recorder {

class Draft {
 public:
  explicit Draft(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Begins the file with what the current device is, unless it is begun.
  void begin() noexcept;
  void add(Capture& capture) noexcept;

 private:
  void fail(const char* cause) noexcept;

  std::filesystem::path folder_;
  std::optional<diff::Writer> writer_;
  bool has_failed_ = false;
};

}  // namespace warpemu::cuda::recorder
