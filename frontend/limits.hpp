// The bounds on what the front end reads. They keep its time and memory in proportion to its input. docs/ptx.md states
// them, with the limits that PTX itself has.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpemu::frontend::limits {

inline constexpr std::uint64_t gib = std::uint64_t{1} << 30;

/// Even as UTF-8 made from Latin-1, its lines and columns fit in 32 bits.
inline constexpr std::uint64_t text_bytes = gib;
/// Of one fat binary or ELF file, as its header gives it.
inline constexpr std::uint64_t container_bytes = 4 * gib;
/// All that is decompressed or copied out of one image.
inline constexpr std::uint64_t unpacked_bytes = gib;

/// Of parentheses, conditionals and an initialiser's braces. The grammar recurses on those.
inline constexpr std::size_t expression_depth = 64;
/// A look-up may visit every open block.
inline constexpr std::size_t block_depth = 1000;
inline constexpr std::uint64_t variable_bytes = std::uint64_t{1} << 48;

// A few characters can stand for any number of the following, so each is counted over the whole module.

/// The labels that ranges such as `L<100>` stand for. Each has a copy of the range's name.
inline constexpr std::uint64_t range_labels = 65'536;
inline constexpr std::size_t range_name_bytes = 256;
/// Each call through a list checks the function, and its results and arguments, for each member of the list.
inline constexpr std::uint64_t call_checks = std::uint64_t{1} << 22;
/// The pieces in which `launch` copies variables, with a load and a store each.
inline constexpr std::uint64_t launch_pieces = std::uint64_t{1} << 18;

}  // namespace warpemu::frontend::limits
