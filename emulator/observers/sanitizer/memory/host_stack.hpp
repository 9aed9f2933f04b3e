// Where the program was when it called the library.
#pragma once

#include <vector>

#include "emulator/observers/labels.hpp"

namespace warpemu::emulator {

/// Cheap to take, since lines are looked up only for a report.
class HostStack {
 public:
  [[nodiscard]] static HostStack of_this_thread();

  /// The program's own calls, innermost first, up to `main`. One without debug information is `program+0x1234`.
  [[nodiscard]] std::vector<SourcePlace> places() const;

  friend bool operator<(const HostStack& a, const HostStack& b) { return a.returns_ < b.returns_; }

 private:
  std::vector<void*> returns_;
};

}  // namespace warpemu::emulator
