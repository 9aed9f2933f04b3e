// What an expression means in one call of one warp.
#pragma once

#include <optional>
#include <span>

#include "runtime/debugger/breakpoint.hpp"
#include "runtime/debugger/engine/cursor.hpp"
#include "runtime/debugger/expressions/syntax.hpp"

namespace warpemu::debugger {

/// It must not outlive a move. Each function throws `InputError` for what makes no sense there.
class Evaluator {
 public:
  /// A lane that indexes beyond an array, or reads no valid memory, has no value. If `is_strict`, it is an error when
  /// all do.
  Evaluator(const Cursor& cursor, const CallImage& call, bool is_strict)
      : cursor_(cursor), call_(call), warp_(*call.warp), is_strict_(is_strict) {}

  [[nodiscard]] Register evaluate(const Expression& expression) const;
  /// As `Session::find_array` and `Session::watch_on`.
  [[nodiscard]] std::optional<Symbol> find_array(const Expression& expression, unsigned lane) const;
  [[nodiscard]] Breakpoint watch_on(const Expression& expression, unsigned lane) const;

 private:
  /// An element of memory for each lane that has an address.
  struct Places {
    isa::Type type;
    isa::Space space;
    Register addresses;
  };

  [[nodiscard]] std::vector<std::uint32_t> registers_named(const Expression& expression) const;
  [[nodiscard]] Register read_name(const Expression& name) const;
  [[nodiscard]] std::optional<Symbol> look_up(std::string_view name) const;
  [[nodiscard]] Symbol find_symbol(std::string_view spelled) const;
  [[nodiscard]] Register evaluate_integer(const Expression& expression) const;
  [[nodiscard]] std::uint64_t integer_in(const Expression& expression, unsigned lane) const;
  [[nodiscard]] Places places_of(const Expression& expression) const;
  [[nodiscard]] Places elements_of(const Expression& element) const;
  [[nodiscard]] Range range_in(const Places& places, unsigned lane) const;
  [[nodiscard]] Register load(const Places& places) const;

  const Cursor& cursor_;
  const CallImage& call_;
  const WarpImage& warp_;
  bool is_strict_;
};

/// Refuses a name that can never mean anything in one of the `functions`.
void check_names(const Expression& expression, std::span<const isa::Function* const> functions, const Cursor& cursor);

}  // namespace warpemu::debugger
