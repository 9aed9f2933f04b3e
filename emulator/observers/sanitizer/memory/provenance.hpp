// Which variable an address was computed from. An access that leaves that variable is an overrun, however far it goes
// and whatever it hits, and nothing has to move to make room for guards.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "isa/module.hpp"

namespace warpemu::emulator {

struct Provenance {
  /// The rules for sums and differences rely on this order.
  enum class Kind : std::uint8_t {
    unwritten,
    /// Or a pointer from memory.
    number,
    variable,
    /// Whatever the caller passed.
    parameter,
    /// Different things on different paths, or something made of a pointer that may point elsewhere.
    mixed,
  };

  Kind kind = Kind::unwritten;
  /// Into `Module::variables`, or into `Function::parameters`.
  std::uint32_t index = 0;
  /// Of the pointer within a parameter.
  std::uint32_t offset = 0;

  friend bool operator==(const Provenance&, const Provenance&) = default;
};

/// What holds for a function's registers wherever they are used.
class Provenances {
 public:
  Provenances(const isa::Module& module, const isa::Function& function);

  /// For a register, a variable or an address.
  [[nodiscard]] Provenance of(const isa::Operand& operand) const;
  /// For the pointer at `offset` in an argument of a call.
  [[nodiscard]] Provenance of_argument(const isa::Operand& argument, std::uint32_t offset) const;

 private:
  void follow(const isa::Instruction& instruction);
  [[nodiscard]] Provenance result_of(const isa::Instruction& instruction) const;
  [[nodiscard]] Provenance loaded_from(const isa::Operand& address) const;
  void merge(Provenance& known, Provenance more);

  const isa::Module& module_;
  const isa::Function& function_;
  std::vector<Provenance> registers_;
  /// By `.param` variable and offset.
  std::map<std::pair<std::uint32_t, std::uint64_t>, Provenance> arguments_;
  bool has_changed_ = true;
};

}  // namespace warpemu::emulator
