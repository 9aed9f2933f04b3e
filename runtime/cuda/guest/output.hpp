// What kernels print. As on a GPU, it reaches standard output when the host next waits for the device, so that its
// order with the host's own output does not depend on timing.
#pragma once

#include <mutex>
#include <string>
#include <string_view>

namespace warpemu::cuda {

class KernelOutput {
 public:
  /// Where a GPU would overwrite the oldest text, this writes it out early.
  void add(std::string_view text);
  void flush();

 private:
  std::mutex mutex_;
  std::string pending_;

  void write_pending();
};

}  // namespace warpemu::cuda
