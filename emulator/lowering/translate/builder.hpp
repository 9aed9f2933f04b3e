// Emits the operations of one function, and turns PTX's operands into values.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <vector>

#include "emulator/lowering/ir.hpp"
#include "emulator/lowering/program_builder.hpp"

namespace warpemu::emulator {

/// Thrown while translating an instruction that warpemu cannot run.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Values = std::vector<ir::Value>;

/// Where a function keeps its `.local` and `.param` variables.
struct FrameVariables {
  /// Offsets from `base` of those in local memory.
  std::map<std::uint32_t, std::uint64_t> offsets;
  ir::Value base;
  /// A `.param` variable whose address is never needed is a row of word registers.
  std::map<std::uint32_t, Values> words;
  /// A parameter without a length stays in the caller's frame, and its local address is the one word in `words`.
  std::optional<std::uint32_t> unsized;
};

class Builder {
 public:
  Builder(ProgramBuilder& program, const isa::Function& source);

  [[nodiscard]] ProgramBuilder& program() const { return program_; }
  [[nodiscard]] const isa::Function& source() const { return *function_.source; }
  [[nodiscard]] ir::Function& function() { return function_; }
  [[nodiscard]] FrameVariables& frame() { return frame_; }

  /// Blocks `1` to `n` are for those of PTX's instructions that are jumped to; new ones come after them.
  [[nodiscard]] std::uint32_t block_at(std::uint32_t instruction) const { return labelled_blocks_.at(instruction); }
  [[nodiscard]] bool starts_block(std::uint32_t instruction) const { return labelled_blocks_.contains(instruction); }
  [[nodiscard]] std::uint32_t new_block();
  /// Ends the current block, and goes on in `next`. The operation is never guarded.
  void end_block(ir::Op last, std::vector<std::uint32_t> successors, std::uint32_t next);

  /// What is emitted from now on belongs to `instruction`, and runs under its guard.
  void begin(const isa::Instruction* instruction);
  [[nodiscard]] const std::optional<ir::Guard>& guard() const { return guard_; }
  void emit(ir::Op op);

  [[nodiscard]] ir::Value new_register(ir::Width width);
  [[nodiscard]] ir::Value temporary(ir::Width width);
  [[nodiscard]] ir::Value constant(ir::Width width, std::uint64_t bits) { return program_.constant(width, bits); }
  [[nodiscard]] ir::Value word(std::uint64_t bits) { return constant(ir::Width::word, bits); }
  [[nodiscard]] ir::Value carry();

  /// Emits `op` into a new temporary.
  ir::Value compute(ir::Width width, ir::Op op);
  /// For an operation whose result has the width of `type`.
  ir::Value compute(ir::Code code, isa::Type type, Values sources, std::uint64_t immediate = 0);
  /// An integer of type `from`, extended by its sign or cut to fill `to`.
  ir::Value resize(ir::Value value, isa::Type from, ir::Width to);
  ir::Value add_constant(ir::Value value, std::uint64_t addend);
  /// Splits a value into words, and joins it from them.
  void append_words(ir::Value value, Values& words);
  ir::Value join_words(ir::Width width, const ir::Value* words);

  /// A scalar operand of at most 64 bits, in the width of its type.
  ir::Value read(const isa::Operand& operand);
  /// Every scalar within an operand, as `isa::WarpValues` orders them.
  void read_all(const isa::Operand& operand, Values& values);
  /// An address operand with its offset added, in the width of its base. It is generic where the instruction names no
  /// space.
  ir::Value read_address(const isa::Operand& address);
  ir::Value address_of(std::uint32_t variable, std::uint64_t offset, ir::Width width);

  /// Temporaries for every scalar within a result operand, to be handed to `write_all`.
  void make_results(const isa::Operand& operand, Values& values);
  /// Returns the first value that it has not used. `extended` says that narrow ones already fill their words.
  const ir::Value* write_all(const isa::Operand& operand, const ir::Value* values, bool extended = false);
  /// A temporary that is written somewhere must not be used again.
  void write(const isa::Operand& operand, ir::Value value) { write_all(operand, &value); }
  void assign(ir::Value target, ir::Value value);

 private:
  [[nodiscard]] ir::Value ptx_register(std::uint32_t index) const;
  [[nodiscard]] bool is_temporary(ir::Value value) const;
  [[nodiscard]] std::vector<ir::Op>& ops() { return function_.blocks[block_].ops; }
  ir::Value read_scalar(const isa::Operand& operand);

  ProgramBuilder& program_;
  ir::Function function_;
  FrameVariables frame_;
  std::map<std::uint32_t, std::uint32_t> labelled_blocks_;
  /// The upper doubleword of each 128-bit register.
  std::map<std::uint32_t, ir::Value> upper_halves_;
  std::optional<ir::Value> carry_;
  std::uint32_t block_ = 0;
  const isa::Instruction* instruction_ = nullptr;
  std::optional<ir::Guard> guard_;
};

/// The unsigned or signed integer type of that many bits.
[[nodiscard]] isa::Type integer_type(unsigned bits, bool is_signed);

}  // namespace warpemu::emulator
