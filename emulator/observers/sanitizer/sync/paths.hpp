// Which operations of a function can follow which.
#pragma once

#include <map>
#include <utility>

#include "emulator/lowering/ir.hpp"

namespace warpemu::emulator {

/// Remembers its answers, so it must not outlive the functions that it is asked about.
class Paths {
 public:
  /// Whether a thread can come to `to` after `from`. Both are operations of `function`.
  [[nodiscard]] bool leads(const ir::Function& function, const ir::Op* from, const ir::Op* to);

 private:
  std::map<std::pair<const ir::Op*, const ir::Op*>, bool> known_;
};

}  // namespace warpemu::emulator
