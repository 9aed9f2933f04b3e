// Moves fragments between registers and memory: `ldmatrix`, `stmatrix`, `wmma.load` and `wmma.store`.
#include "isa/table/fragments.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/core.h>

#include "emulator/effects/catalogue.hpp"
#include "emulator/effects/invocation.hpp"
#include "isa/matrix/layout.hpp"
#include "isa/matrix/products.hpp"

namespace warpemu::emulator {
namespace {

using isa::Row;
using isa::matrix::lanes_per_quad;
using isa::matrix::lines_per_group;

/// A shared address wraps at 32 bits. So on an H100 a negative stride works there, and not in global memory.
std::uint64_t wrapped(isa::Space space, std::uint64_t address) {
  return space == isa::Space::shared ? static_cast<std::uint32_t>(address) : address;
}

/// One row of an 8 × 8 matrix of 16-bit elements.
using Line = std::array<std::uint32_t, lanes_per_quad>;

struct MatrixMove {
  std::uint8_t count;
  bool transposes;
};

/// Calls `visit(matrix, line, memory)` for each row whose address a lane gives.
template <class Visitor>
void for_each_line(const Invocation& call, AccessKind kind, Visitor visit) {
  const isa::Space space = call.instruction().modifiers.space;
  Row addresses = call.source(0);
  for (std::uint64_t& address : addresses) address = wrapped(space, address);
  const LaneMask lanes =
      call.lanes() & isa::all_lanes >> (warp_size - call.detail<MatrixMove>().count * lines_per_group);
  call.announce({kind, space, addresses, sizeof(Line)}, lanes);
  for (const unsigned lane : EachLane(lanes)) {
    visit(lane / lines_per_group, lane % lines_per_group,
          call.access({kind, space, addresses[lane], sizeof(Line), sizeof(Line), lane}));
  }
}

void load_matrices(Invocation& call) {
  const auto move = call.detail<MatrixMove>();
  if (call.lanes() != isa::all_lanes) std::fill_n(&call.result(0), move.count, Row{});
  for_each_line(call, AccessKind::load, [&](unsigned matrix, unsigned line, const std::byte* memory) {
    Line words;
    std::memcpy(words.data(), memory, sizeof words);
    std::ranges::copy(words, &call.result(matrix)[line * lanes_per_quad]);
  });
  for (unsigned matrix = 0; move.transposes && matrix < move.count; ++matrix) {
    call.result(matrix) = isa::matrix::transposed(call.result(matrix));
  }
}

void store_matrices(Invocation& call) {
  const auto move = call.detail<MatrixMove>();
  std::array<Row, 4> matrices;
  for (unsigned matrix = 0; matrix < move.count; ++matrix) {
    matrices[matrix] = move.transposes ? isa::matrix::transposed(call.source(1 + matrix)) : call.source(1 + matrix);
  }
  for_each_line(call, AccessKind::store, [&](unsigned matrix, unsigned line, std::byte* memory) {
    Line words;
    std::copy_n(&matrices[matrix][line * lanes_per_quad], words.size(), words.begin());
    std::memcpy(memory, words.data(), sizeof words);
  });
}

/// A `wmma` fragment, in the terms of `isa/matrix/layout.hpp`.
struct WmmaMove {
  std::uint8_t groups;
  std::uint8_t blocks_per_group;
  bool is_interleaved;
  std::uint8_t element_bits;
  /// The neighbouring elements of a line that one lane has in each block.
  std::uint8_t run;
  /// Whether neighbours in a line are neighbours in memory.
  bool has_whole_lines;
  bool has_stride;
  /// The bytes in one access of the GPU's, at a multiple of which each row or column in memory must start.
  std::uint8_t alignment;

  [[nodiscard]] unsigned register_bits() const { return std::max<unsigned>(32, element_bits); }
  [[nodiscard]] unsigned registers_per_block() const { return run * element_bits / register_bits(); }
  [[nodiscard]] unsigned registers() const { return groups * blocks_per_group * registers_per_block(); }
};

/// Some bytes of one register, which each lane moves in one access.
struct Piece {
  unsigned register_index;
  unsigned shift;
  unsigned bytes;
};

bool is_factor(const isa::Modifiers& modifiers) { return modifiers.has("a") || modifiers.has("b"); }

/// The GPU's compiler counts the stride in pairs where it moves pairs of 16 or 32 bits, and in words for elements
/// smaller than a byte. What is left over is lost.
std::uint32_t whole_stride(const WmmaMove& move, std::uint32_t stride) {
  if (move.element_bits < 8) return stride & ~(32U / move.element_bits - 1);
  const bool moves_pairs = move.element_bits <= 32 && move.alignment * 8 == 2 * move.element_bits;
  return moves_pairs ? stride & ~1U : stride;
}

void check_alignment(const Invocation& call, const WmmaMove& move, const Row& strides) {
  for (const unsigned lane : call.each_lane()) {
    const std::uint64_t address = call.source(0)[lane];
    const auto stride = static_cast<std::uint32_t>(move.has_stride ? strides[lane] : 0);
    const std::uint64_t step = std::uint64_t{whole_stride(move, stride)} * move.element_bits / 8;
    const std::uint64_t low_bits = move.alignment - 1U;
    if (((address | step) & low_bits) == 0) continue;
    throw Trap(
        FaultKind::misaligned_address, lane,
        fmt::format("each row or column of this matrix must start at a multiple of {} bytes, but {}", move.alignment,
                    (address & low_bits) != 0 ? fmt::format("the first is at {:#x}", address)
                                              : fmt::format("they are {} bytes apart", step)));
  }
}

/// Calls `visit(piece, lane, memory)`.
template <class Visitor>
void for_each_piece(const Invocation& call, AccessKind kind, const Row& strides, Visitor visit) {
  const auto move = call.detail<WmmaMove>();
  const isa::Space space = call.instruction().modifiers.space;
  const isa::matrix::Blocks blocks{move.groups, move.blocks_per_group, move.is_interleaved};
  const unsigned piece_bits = move.has_whole_lines ? move.register_bits() : move.element_bits;
  const unsigned packed_stride =
      move.has_whole_lines ? blocks.per_group * lanes_per_quad * move.run : blocks.groups * lines_per_group;
  check_alignment(call, move, strides);
  // A step of eight rows loses nothing of the stride, except in a 16 × 16 accumulator.
  const bool has_exact_groups = blocks.groups != 2 || is_factor(call.instruction().modifiers);
  const auto move_piece = [&](unsigned group, unsigned block, unsigned bit) {
    const Piece piece{blocks.index(group, block) * move.registers_per_block() + bit / move.register_bits(),
                      bit % move.register_bits(), piece_bits / 8};
    const unsigned first = block * lanes_per_quad * move.run + bit / move.element_bits;
    Row addresses;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const std::uint64_t line = group * lines_per_group + lane / lanes_per_quad;
      const std::uint64_t place = first + lane % lanes_per_quad * move.run;
      const std::uint32_t given = move.has_stride ? static_cast<std::uint32_t>(strides[lane]) : packed_stride;
      const std::uint64_t stride = whole_stride(move, given);
      const std::uint64_t row = move.has_whole_lines ? line : place;
      std::uint64_t index = row * stride + (move.has_whole_lines ? place : line);
      if (has_exact_groups) index += row / 8 * 8 * (given - stride);
      addresses[lane] = wrapped(space, call.source(0)[lane] + index * move.element_bits / 8);
    }
    call.announce({kind, space, addresses, piece.bytes}, call.lanes());
    for (const unsigned lane : call.each_lane()) {
      visit(piece, lane, call.access({kind, space, addresses[lane], piece.bytes, piece.bytes, lane}));
    }
  };
  for (unsigned group = 0; group < blocks.groups; ++group) {
    for (unsigned block = 0; block < blocks.per_group; ++block) {
      for (unsigned bit = 0; bit < move.run * move.element_bits; bit += piece_bits) move_piece(group, block, bit);
    }
  }
}

/// `memcpy` with a size that the compiler knows.
void copy_piece(void* to, const void* from, unsigned bytes) {
  switch (bytes) {
    case 1: std::memcpy(to, from, 1); break;
    case 2: std::memcpy(to, from, 2); break;
    case 4: std::memcpy(to, from, 4); break;
    default: std::memcpy(to, from, 8);
  }
}

void load_fragment(Invocation& call) {
  const unsigned registers = call.detail<WmmaMove>().registers();
  std::fill_n(&call.result(0), registers, Row{});
  for_each_piece(call, AccessKind::load, call.source(1), [&](Piece piece, unsigned lane, const std::byte* memory) {
    std::uint64_t bits = 0;
    copy_piece(&bits, memory, piece.bytes);
    call.result(piece.register_index)[lane] |= bits << piece.shift;
  });
  for (std::size_t i = registers; i < call.result_count(); ++i) call.result(i) = call.result(i - registers);
}

void store_fragment(Invocation& call) {
  const Row& strides = call.source(1 + call.detail<WmmaMove>().registers());
  for_each_piece(call, AccessKind::store, strides, [&](Piece piece, unsigned lane, std::byte* memory) {
    const std::uint64_t bits = call.source(1 + piece.register_index)[lane] >> piece.shift;
    copy_piece(memory, &bits, piece.bytes);
  });
}

/// As `ptxas` 13.0 moves fragments on Hopper. From shared memory, it loads what factors it can with `ldmatrix`.
unsigned access_bytes(const isa::Modifiers& modifiers, bool has_whole_lines, unsigned run) {
  const unsigned bits = isa::bits_of(modifiers.type());
  // Elements of 16 bits are transposed in registers, and not on their way.
  const bool moves_runs = has_whole_lines || bits == 16;
  if (is_factor(modifiers) && moves_runs && bits <= 16 && modifiers.space == isa::Space::shared) return sizeof(Line);
  return (moves_runs ? run : 1) * bits / 8;
}

WmmaMove wmma_move_of(const isa::Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  const auto [m, n, k] = isa::shape_of(modifiers);
  const bool lines_are_columns = is_factor(modifiers) ? modifiers.has("b") : n > m;
  const unsigned bits = isa::bits_of(modifiers.type());
  const unsigned run = is_factor(modifiers) ? std::max(32 / bits, 1U) : 2;
  const unsigned length = is_factor(modifiers) ? k : std::min(m, n);
  const bool has_whole_lines = modifiers.has("col") == lines_are_columns;
  return {.groups = static_cast<std::uint8_t>((lines_are_columns ? n : m) / lines_per_group),
          .blocks_per_group = static_cast<std::uint8_t>(length / (lanes_per_quad * run)),
          .is_interleaved = !lines_are_columns || n > m,
          .element_bits = static_cast<std::uint8_t>(bits),
          .run = static_cast<std::uint8_t>(run),
          .has_whole_lines = has_whole_lines,
          .has_stride = instruction.operands.back().kind != isa::Operand::Kind::absent,
          .alignment = static_cast<std::uint8_t>(access_bytes(modifiers, has_whole_lines, run))};
}

}  // namespace

std::optional<EffectChoice> find_fragment_effect(const isa::Instruction& instruction) {
  const std::string_view mnemonic = instruction.form->mnemonic;
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (mnemonic == "wmma") {
    return EffectChoice{modifiers.has("load") ? load_fragment : store_fragment, as_detail(wmma_move_of(instruction)),
                        true};
  }
  if ((mnemonic != "ldmatrix" && mnemonic != "stmatrix") || !modifiers.has("m8n8")) return std::nullopt;
  const std::uint8_t count = modifiers.has("x4") ? 4 : modifiers.has("x2") ? 2 : 1;
  const MatrixMove move{count, modifiers.has("trans")};
  return EffectChoice{mnemonic == "ldmatrix" ? load_matrices : store_matrices, as_detail(move), true};
}

}  // namespace warpemu::emulator
