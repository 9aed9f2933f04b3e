// Lowered code: simple operations on virtual registers, in basic blocks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "emulator/fault.hpp"
#include "isa/computation.hpp"
#include "isa/module.hpp"

namespace warpemu::emulator {
class Invocation;
/// Carries out an instruction or a system call that acts on the machine. See `emulator/effects/`.
using Effect = void (*)(Invocation& call);
}  // namespace warpemu::emulator

namespace warpemu::emulator::ir {

/// A value of fewer than 32 bits lives in a word, whose upper bits are then unspecified.
enum class Width : std::uint8_t { predicate, word, doubleword };

[[nodiscard]] inline Width width_of(isa::Type type) {
  if (type == isa::Type::pred) return Width::predicate;
  return isa::bits_of(type) > 32 ? Width::doubleword : Width::word;
}

/// The type that moves a whole value of this width.
[[nodiscard]] inline isa::Type plain_type(Width width) {
  if (width == Width::predicate) return isa::Type::pred;
  return width == Width::word ? isa::Type::u32 : isa::Type::u64;
}

struct Value {
  /// Into `Function::registers`, or into `Program::invariants`.
  std::uint32_t index = 0;
  Width width = Width::word;
  /// The same in every warp of a launch, and so kept once for all. It may still differ from lane to lane.
  bool is_invariant = false;

  friend bool operator==(const Value&, const Value&) = default;
};

/// Unless a comment says otherwise, an operation is PTX's of that name without modifiers, in round-to-nearest, on
/// `Op::type`, which is `pred` or has 32 or 64 bits.
enum class Code : std::uint8_t {
  // Results depend on the lane's sources and on the launch alone.
  move,
  add,
  sub,
  neg,
  abs,
  min,
  max,
  mul,
  mul_hi,
  mul_wide,
  mad,
  mad_wide,
  div,
  rem,
  sqrt,
  rcp,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  shl,
  shr,
  funnel_left,
  funnel_right,
  equal,  ///< This and the next two give the opposite when `immediate` is set.
  less,
  less_equal,
  select,
  convert,    ///< From `Op::from`, which may be narrower than a word. Towards zero into an integer.
  pack,       ///< Two words, low first, to a doubleword.
  high_half,  ///< Of a doubleword.
  compute,    ///< Calls `Op::computation` with `immediate` as its detail.
  lane_index,
  launch_fact,  ///< The `type` at offset `immediate` of `LaunchFacts`.
  parameter,    ///< The `type` at offset `immediate` of the kernel's arguments.

  // No side effects, but results differ between warps.
  thread_index,  ///< Component `immediate`.
  warp_index,
  block_fact,  ///< The word at offset `immediate` of `BlockFacts`.

  // Memory. The first source, plus `immediate`, is an address in `Op::space`; `type` is that of one element.
  load,    ///< One result an element. Those narrower than a word are extended by their sign.
  store,   ///< One further source an element.
  atomic,  ///< Further sources are b and then c, an element at a time. Without results it is a `red`.

  // Other side effects. With `Op::has_members`, the last source is a member mask whose lanes meet first.
  exchange,  ///< As `compute`, but between lanes.
  shuffle,   ///< An exchange that engines know: `immediate` is its `isa::lane::Shuffle`.
  effect,    ///< Calls `Op::effect`.
  barrier,   ///< Sources: number, thread count or 0, and for a reduction a predicate. `immediate` is a `BarrierMode`.
  notify,    ///< Tells the observer that `origin` is next.
  mark,      ///< Only for an observer's `on_step`: see `emulator/lowering/stretches.hpp`.

  // Calls pass words. A call's first source is the callee's address.
  enter,  ///< Results: the function's parameters.
  call,
  ret,
  exit,

  // The ends of blocks that have successors.
  jump,
  branch,        ///< To the first successor where the source holds, and else to the second.
  branch_table,  ///< To the successor that the source numbers.
};

[[nodiscard]] constexpr bool depends_only_on_launch(Code code) { return code <= Code::parameter; }
[[nodiscard]] constexpr bool is_pure(Code code) { return code <= Code::block_fact; }
[[nodiscard]] constexpr bool is_access(Code code) { return code >= Code::load && code <= Code::atomic; }

enum class BarrierMode : std::uint8_t { sync, arrive, count, all, any };

struct Guard {
  Value predicate;
  bool negated = false;
};

struct Op {
  Code code = Code::move;
  isa::Type type = isa::Type::none;
  isa::Type from = isa::Type::none;
  isa::Space space = isa::Space::generic;
  /// A volatile, relaxed, acquiring or releasing access: other threads may be waiting on it, or it on them.
  bool is_ordered = false;
  /// A load or store of a vector that other blocks may use at the same time, and must see whole.
  bool is_indivisible = false;
  bool has_members = false;
  /// `.ftz`, on f32 `add`, `sub`, `mul` and `mad`.
  bool flushes = false;
  std::optional<Guard> guard;
  std::vector<Value> results;
  std::vector<Value> sources;
  std::uint64_t immediate = 0;
  isa::WarpFunction computation = nullptr;
  Effect effect = nullptr;
  /// For an atomic of up to 64 bits. Both are null for the most common one, an integer addition.
  isa::AtomicFunction global_update = nullptr;
  isa::AtomicFunction shared_update = nullptr;
  /// Null for what a function does on entry, or by running off its end.
  const isa::Instruction* origin = nullptr;
};

/// `mnemonic` with the modifiers, as PTX writes them.
[[nodiscard]] inline std::string opcode_of(std::string_view mnemonic, const isa::Modifiers& modifiers) {
  std::string opcode(mnemonic);
  for (const std::string_view word : modifiers.words) opcode.append(".").append(word);
  return opcode;
}

/// What one lane's load, store or atomic touches.
[[nodiscard]] inline unsigned bytes_of_access(const Op& op) {
  if (op.type == isa::Type::b128) return isa::bytes_of(op.type);
  const std::size_t elements = op.code == Code::load    ? op.results.size()
                               : op.code == Code::store ? op.sources.size() - 1
                                                        : op.origin->modifiers.vector;
  return static_cast<unsigned>(elements) * isa::bytes_of(op.type);
}

/// Calls `visit` for every value that `op` reads, its guard included.
template <class AnOp, class Visitor>
void for_each_read(AnOp& op, Visitor visit) {
  if (op.guard) visit(op.guard->predicate);
  for (auto& source : op.sources) visit(source);
}

/// Ends in `jump`, `branch` or `branch_table`, or in an unguarded `ret` or `exit`.
struct Block {
  std::vector<Op> ops;
  std::vector<std::uint32_t> successors;
};

struct Register {
  Width width = Width::word;
  /// Written once and read only within the same PTX instruction, so a guarded write leaves nothing worth keeping.
  bool is_temporary = false;
};

struct Unsupported {
  Site site;
  std::string message;
};

struct Function {
  const isa::Function* source = nullptr;
  /// The first is the entry.
  std::vector<Block> blocks;
  /// PTX's registers come first, under their own indices.
  std::vector<Register> registers;
  /// Declared local memory, without what `alloca` adds.
  std::uint64_t local_bytes = 0;
  /// The first thing in it that warpemu cannot run.
  std::optional<Unsupported> unsupported;
};

struct Invariant {
  Width width = Width::word;
  /// Empty for one that `Program::prologue` computes.
  std::optional<std::uint64_t> literal;
};

/// A block's shared window: the reserved part, the static variables and then the dynamic part.
struct SharedLayout {
  /// The lowest offset that the kernel may touch. Few have business in the reserved part.
  std::uint32_t floor = 0;
  std::uint32_t static_begin = 0;
  std::uint32_t static_end = 0;
  std::uint32_t dynamic_begin = 0;
  /// Whether addresses carry the block's rank. Where the kernel cannot tell, they do not, and stay constants.
  bool is_ranked = false;
};

/// A kernel with all that it may call.
struct Program {
  [[nodiscard]] std::optional<std::uint64_t> literal_of(Value value) const {
    return value.is_invariant ? invariants[value.index].literal : std::nullopt;
  }

  /// The kernel comes first.
  std::vector<Function> functions;
  std::vector<Invariant> invariants;
  /// Runs once a launch.
  std::vector<Op> prologue;
  SharedLayout shared;
  /// The kernel's parameters, the shared variables and the local ones at module scope, each with its address.
  std::vector<std::pair<const isa::Variable*, std::uint64_t>> variables;
  /// Compilers emulate narrow atomics by loading and swapping the whole word around them.
  bool may_widen_atomics = false;
};

}  // namespace warpemu::emulator::ir
