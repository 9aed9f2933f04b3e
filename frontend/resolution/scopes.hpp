// What each name means at a point in the module.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/source/source.hpp"
#include "frontend/syntax/tree.hpp"
#include "isa/module.hpp"

namespace warpemu::frontend {

using syntax::Text;

struct Symbol {
  /// `reg`, `variable`, `function`, `label`, `targets` or `prototype`; `index` is as in an operand of that kind.
  isa::Operand::Kind kind = isa::Operand::Kind::absent;
  std::uint32_t index = 0;
  /// A vector register is this many registers in a row.
  std::uint8_t components = 1;
  Text declared_at;
};

/// `%r12` is the prefix `%r` and the number 12.
struct NumberedName {
  Text prefix;
  std::uint32_t number = 0;
};

[[nodiscard]] std::optional<NumberedName> split_number(Text name);

/// The operand that a symbol stands for: a vector of registers for a vector register. `type` is the declared one.
[[nodiscard]] isa::Operand operand_for(const Symbol& symbol, isa::Type type);

/// Names one register `v`, or several `v.x`, `v.y` and so on.
void name_registers(std::span<isa::Register> components, Text name);

/// Adds a variable to the module, or, when its space is `reg`, registers to its owner.
Symbol add_to_module(isa::Module& module, isa::Variable variable, Text declared_at);

/// Gives one of the module's functions the results and parameters of a signature.
void add_parameters(isa::Module& module, std::uint32_t owner, const isa::Prototype& signature);

/// The open scopes, from the module's to the innermost block's. Declaring a name twice in one scope is refused.
class Scopes {
 public:
  Scopes(isa::Module& module, const Source& source) : module_(module), source_(source), scopes_(1) {}

  void open() { scopes_.emplace_back(); }
  void close() { scopes_.pop_back(); }
  /// Zero at module scope.
  [[nodiscard]] std::size_t depth() const { return scopes_.size() - 1; }

  /// Declares the name `symbol.declared_at`.
  void declare(const Symbol& symbol) { declare_in(scopes_.back(), symbol); }
  void declare_in_module(const Symbol& symbol) { declare_in(scopes_.front(), symbol); }
  /// Declares `prefix<count>`. A member is made from `pattern` when it is first used, so the count costs nothing.
  void declare_range(Text prefix, std::uint32_t count, isa::Variable pattern);

  [[nodiscard]] std::optional<Symbol> find(Text name);
  [[nodiscard]] std::optional<Symbol> find_in_innermost(Text name) { return find_in(scopes_.back(), name); }
  [[nodiscard]] std::optional<Symbol> find_in_module(Text name) { return find_in(scopes_.front(), name); }

  /// Advice for a name that `find` does not know.
  [[nodiscard]] std::string suggest(Text name) const;
  [[noreturn]] void refuse_duplicate(Text name, Text earlier) const;

 private:
  struct Range {
    Text prefix;
    std::uint32_t count = 0;
    isa::Variable pattern;
    std::unordered_map<std::uint32_t, Symbol> members;
  };

  struct Scope {
    std::unordered_map<Text, Symbol> names;
    std::unordered_map<Text, Range> ranges;
    /// For each prefix, the single name with the lowest number: the first that a later range would collide with.
    std::unordered_map<Text, Text> lowest_numbered;
  };

  void declare_in(Scope& scope, const Symbol& symbol);
  std::optional<Symbol> find_in(Scope& scope, Text name);

  isa::Module& module_;
  const Source& source_;
  std::vector<Scope> scopes_;
};

}  // namespace warpemu::frontend
