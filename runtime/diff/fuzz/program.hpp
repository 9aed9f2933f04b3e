// A random kernel, as a tree of statements. Any of them may be taken out, and what is left is still well defined.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isa/device.hpp"
#include "runtime/diff/fuzz/dice.hpp"

namespace warpemu::diff {

struct Statement;
using Statements = std::vector<Statement>;

/// An arm of a branch, or the body of a loop. It may take the place of the statement that holds it.
struct Arm {
  Statements body;
  std::string closing;
};

struct Statement {
  /// Lines of PTX that stand or fall together. The last one may lack its newline.
  std::string text;
  std::vector<Arm> arms;
  /// A store of its result that is no part of the kernel, until the shrinker puts it there.
  std::string observation;
};

/// Its kernel takes the addresses of `input` and of a zeroed output, and a 64-bit zero.
///
/// Statements share the pools of `pool_register`, and may use these without more ado:
///
///     %tp %th0.. %t0.. %td0..  temporaries, which hold nothing from one statement to the next
///     %n0.. %outer0..          a loop's counter and the members around a branch, by depth
///     %members                 the lanes that are on this path, where the statements around it keep count
///     %zeroh %zero %zerod      zeros that no compiler can see through
///     %in %out                 the thread's own word of the input, and of the output's first row
///     %rows                    the output's first word
///     %own                     the address of the thread's 16 bytes of `tile`, in shared memory
///     stack                    32 bytes of local memory, which start as zeros
struct Program {
  static constexpr unsigned blocks = 2;
  static constexpr unsigned threads_per_block = 64;
  /// The output is made of rows, each with a word for every thread.
  static constexpr unsigned row_words = blocks * threads_per_block;
  /// The input has a section each for values of 16, 32 and 64 bits. A thread may read this far past its own word.
  static constexpr unsigned reach_words = 64;
  static constexpr unsigned section_words = row_words + reach_words;

  Statements body;
  std::vector<std::uint64_t> input;
  unsigned rows = 0;
};

/// One of the few registers of 1, 16, 32 or 64 bits that statements work on. Each starts with a value of the input.
[[nodiscard]] std::string pool_register(Dice& dice, unsigned bits);
/// All of them, with their widths.
[[nodiscard]] const std::vector<std::pair<std::string, unsigned>>& pool_registers();
/// Where the input's values of that width start, in bytes.
[[nodiscard]] unsigned section_offset(unsigned bits);

/// A whole module, which declares and sets up only what the statements use.
[[nodiscard]] std::string to_ptx(const Statements& body, const isa::DeviceProfile& device);
/// Whether that module would load.
[[nodiscard]] bool is_valid(const Statements& body, const isa::DeviceProfile& device);

}  // namespace warpemu::diff
