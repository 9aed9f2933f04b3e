// Instructions as the user wrote them. One statement may stand for several, as `launch` does, and the page shows one.
#pragma once

#include <string>
#include <string_view>

#include "emulator/fault.hpp"
#include "frontend/source/source.hpp"

namespace warpemu::playground {

class Statements {
 public:
  explicit Statements(std::string_view ptx) : source_({}, ptx) {}

  /// With its guard, and on one line. Empty for the end of a function.
  [[nodiscard]] std::string text_at(const emulator::Site& site) const;

 private:
  frontend::Source source_;
};

[[nodiscard]] bool share_statement(const isa::Instruction& one, const isa::Instruction& other);
/// Whether the site has the first, or the last, of its statement's instructions.
[[nodiscard]] bool starts_statement(const emulator::Site& site);
[[nodiscard]] bool ends_statement(const emulator::Site& site);

}  // namespace warpemu::playground
