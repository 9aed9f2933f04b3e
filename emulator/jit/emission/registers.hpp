// Where compiled code keeps a function's registers, and in what form.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "emulator/jit/analysis/analysis.hpp"
#include "emulator/jit/emission/writer.hpp"
#include "emulator/jit/interface.hpp"

namespace warpemu::emulator::jit {

/// A value in compiled code. A varying one has a vector, or for a predicate a mask. An affine one has its bases.
struct Held {
  [[nodiscard]] const Term& base(unsigned row) const { return parts[shape.by_rows ? row : 0]; }

  Shape shape;
  Terms parts;
};

[[nodiscard]] inline Type scalar_type(ir::Width width) {
  return width == ir::Width::predicate ? i1 : width == ir::Width::word ? i32 : i64;
}

/// As the interpreter has it: a row, or a mask.
[[nodiscard]] inline Type row_type(ir::Width width) {
  return width == ir::Width::predicate ? i32 : scalar_type(width).with_lanes(warp_size);
}

class RegisterFile {
 public:
  /// `reserved` bytes of the activation are taken already.
  RegisterFile(Writer& out, const Subject& subject, const ir::Function& function, const Analysis& analysis,
               std::uint32_t reserved);

  /// These must hold wherever the function's code runs.
  void set_addresses(const Term& invariants, const Term& activation);

  [[nodiscard]] Held read(ir::Value value);
  /// A NaN may come as any NaN. `settled` makes up for that.
  [[nodiscard]] Held read_unsettled(ir::Value value);
  [[nodiscard]] Term settled(ir::Value value, const Term& part);
  /// Other lanes than `blend`, if that is given, keep what they have.
  void write(ir::Value target, const Held& value, const std::optional<Term>& blend = {});
  void clear(std::uint32_t reg);
  /// Makes sure that the activation has the register.
  void save(std::uint32_t reg);

  /// A value of any shape, as `row_type` has it.
  [[nodiscard]] Term row_of(const Held& value);
  [[nodiscard]] Term read_row(ir::Value value) { return row_of(read(value)); }
  /// From a row in memory that does not change.
  [[nodiscard]] Held read_fixed(const Shape& shape, ir::Width width, const Term& row);
  [[nodiscard]] Term lanes_of(const Term& mask) { return out_.reinterpret(mask, {1, warp_size}); }

  /// Takes room in the activation.
  [[nodiscard]] std::uint32_t reserve(std::uint32_t bytes);
  [[nodiscard]] std::uint32_t activation_bytes() const { return bytes_; }
  [[nodiscard]] const std::vector<SavedRegister>& saved() const { return saved_; }
  [[nodiscard]] ir::Value value_of(std::uint32_t reg) const { return {reg, function_.registers[reg].width}; }

 private:
  [[nodiscard]] unsigned count_parts(const Shape& shape) const;
  /// Its place in the activation, taken when first asked for.
  [[nodiscard]] Term home(std::uint32_t reg, unsigned part);
  /// Where it lives: at home if it crosses a barrier, and else in a variable.
  [[nodiscard]] Term address(std::uint32_t reg, unsigned part);

  Writer& out_;
  const Subject& subject_;
  const ir::Function& function_;
  const Analysis& analysis_;
  Term invariants_;
  Term activation_;
  std::vector<Terms> variables_;
  /// An offset of zero is none.
  std::vector<SavedRegister> saved_;
  std::uint32_t bytes_;
};

}  // namespace warpemu::emulator::jit
