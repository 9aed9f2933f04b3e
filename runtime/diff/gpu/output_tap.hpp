// A driver writes what kernels print straight to standard output, so that is where it has to be caught.
#pragma once

#include <string>

namespace warpemu::diff {

/// While one exists, it gets all of the process's standard output. Throws `InputError` if it cannot.
class OutputTap {
 public:
  OutputTap();
  OutputTap(const OutputTap&) = delete;
  OutputTap& operator=(const OutputTap&) = delete;
  ~OutputTap();

  /// All that it has got so far.
  [[nodiscard]] std::string text() const;

 private:
  int file_;
  /// Negative if standard output was closed.
  int saved_;
};

}  // namespace warpemu::diff
