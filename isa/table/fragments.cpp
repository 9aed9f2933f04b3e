#include "isa/table/fragments.hpp"

#include <charconv>
#include <cstddef>

#include "isa/computation.hpp"

namespace warpemu::isa {
namespace {

unsigned number_after(char letter, std::string_view word) {
  unsigned number = 0;
  const auto at = word.find(letter);
  if (at != std::string_view::npos) std::from_chars(word.begin() + at + 1, word.end(), number);
  return number;
}

Type register_type_of(Type element) {
  if (element == Type::f16) return Type::f16x2;
  return element == Type::f32 || element == Type::s32 || element == Type::f64 ? element : Type::b32;
}

/// How many lanes hold one matrix between them.
unsigned sharing_lanes(std::string_view mnemonic, const Modifiers& modifiers) {
  if (mnemonic == "wgmma") return 4 * warp_size;
  // This shape makes four products at once, each on eight lanes.
  const bool quad_pairs = mnemonic == "mma" && modifiers.has("m8n8k4") && modifiers.type() != Type::f64;
  return quad_pairs ? 8 : warp_size;
}

}  // namespace

MatrixShape shape_of(const Modifiers& modifiers) {
  for (const std::string_view word : modifiers.words) {
    if (word.starts_with('m') && number_after('m', word) != 0) {
      return {number_after('m', word), number_after('n', word), number_after('k', word)};
    }
  }
  return {};
}

/// The types are written in the order d, a, b, c. A load or store has one, and `wmma.mma` leaves out a and b's `f16`.
Type element_type(const Modifiers& modifiers, char matrix) {
  const auto& types = modifiers.types;
  if (matrix == 'd' || types[1] == Type::none) return types[0];
  if (types[2] == Type::none) return matrix == 'c' ? types[1] : Type::f16;
  return types[static_cast<std::size_t>(matrix - 'a') + 1];
}

Fragment fragment_of(std::string_view mnemonic, const Modifiers& modifiers, char matrix) {
  if (modifiers.has("a")) matrix = 'a';
  if (modifiers.has("b")) matrix = 'b';
  const Type element = element_type(modifiers, matrix);
  const Type register_type = register_type_of(element);
  // Whatever the shape: a tile that needs fewer registers repeats them.
  if (mnemonic == "wmma" && element == Type::f16 && (matrix == 'a' || matrix == 'b')) return {register_type, 8};
  const auto [m, n, k] = shape_of(modifiers);
  unsigned elements = m * n;
  if (matrix == 'a') elements = m * k / (is_sparse(modifiers) ? 2 : 1);
  if (matrix == 'b') elements = k * n;
  return {register_type, elements * bits_of(element) / (sharing_lanes(mnemonic, modifiers) * bits_of(register_type))};
}

}  // namespace warpemu::isa
