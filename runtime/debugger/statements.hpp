// Instructions as the user wrote them. One statement may stand for several, as `launch` does, and a user sees one.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "emulator/fault.hpp"
#include "frontend/source/source.hpp"
#include "runtime/debugger/session.hpp"

namespace warpemu::debugger {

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
[[nodiscard]] bool has_compound_statements(const isa::Module& module);

/// Repeats a step until the instruction that comes next starts a statement.
[[nodiscard]] Stop to_statement(Session& session, const std::function<Stop()>& step);

/// Whether it has a value, and is not one that the frontend has made for a statement.
[[nodiscard]] inline bool is_worth_listing(const Register& reg) {
  return reg.written != 0 && !reg.name.starts_with("%$");
}

}  // namespace warpemu::debugger
