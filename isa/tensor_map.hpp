// The 128 bytes that describe a tensor to the copy engine. PTX calls them opaque; this is their layout on Hopper,
// found by recording what the driver and `tensormap.replace` write.
#pragma once

#include <array>
#include <cstdint>

#include "isa/types.hpp"

namespace warpemu::isa {

class TensorMap {
 public:
  static constexpr unsigned max_rank = 5;
  static constexpr unsigned alignment = 64;

  /// Numbered as in `tensormap.replace`. A map holds the last two as the f32 types, with a flag.
  enum class Element : std::uint8_t { u8, u16, u32, s32, u64, s64, f16, f32, f32_ftz, f64, bf16, tf32, tf32_ftz };

  struct Field {
    unsigned word;
    unsigned shift;
    unsigned bits;
    /// A count is kept as one less.
    unsigned bias;
  };

  static constexpr Field is_im2col{2, 0, 1};
  static constexpr Field rank{2, 4, 3, 1};
  /// None, or slices of 16 or 32 bytes.
  static constexpr Field interleave{2, 11, 2};
  /// None, or spans of 32, 64 or 128 bytes.
  static constexpr Field swizzle{2, 13, 2};
  static constexpr Field fills_with_nan{2, 15, 1};
  static constexpr Field rounds_to_tf32{2, 16, 1};
  static constexpr Field l2_promotion{2, 17, 2};
  /// Belongs to the swizzles of later GPUs.
  static constexpr Field swizzle_variant{2, 22, 1};
  static constexpr Field pixels{15, 0, 10, 1};
  /// The driver notes these two, and no copy reads them.
  static constexpr Field box_bytes{16, 0, 32};
  static constexpr Field swizzle_period{18, 0, 32};

  static constexpr Field size(unsigned dimension) { return {8 + dimension, 0, 32, 1}; }
  static constexpr Field step(unsigned dimension) { return {13, 3 * dimension, 3, 1}; }
  /// An im2col map has only the first, its channels.
  static constexpr Field box(unsigned dimension) {
    return {dimension == 0 ? 13U : 14U, 8 * ((dimension + 3) % 4), 8, 1};
  }

  /// The spatial dimensions of an im2col map share 16 bits for each corner, and so do a copy's offsets.
  [[nodiscard]] static constexpr unsigned corner_bits(unsigned rank) { return 16 / (rank - 2); }
  [[nodiscard]] Field lower_corner(unsigned axis) const { return corner(axis, 0); }
  [[nodiscard]] Field upper_corner(unsigned axis) const { return corner(axis, 16); }

  [[nodiscard]] std::uint64_t get(Field field) const;
  [[nodiscard]] std::int64_t get_signed(Field field) const;
  /// Keeps as many bits of the value as the field has.
  void set(Field field, std::uint64_t value);

  [[nodiscard]] std::uint64_t address() const { return words_[0] | std::uint64_t{words_[1]} << 32; }
  void set_address(std::uint64_t address);
  /// In bytes, between neighbours along dimension `index + 1`.
  [[nodiscard]] std::uint64_t stride(unsigned index) const;
  void set_stride(unsigned index, std::uint64_t bytes);
  /// `none` for a code that stands for no type.
  [[nodiscard]] Type type() const;
  [[nodiscard]] bool flushes() const;
  /// As on the GPU, it never clears `rounds_to_tf32`.
  void set_element(Element element);

 private:
  [[nodiscard]] Field corner(unsigned axis, unsigned shift) const;

  std::array<std::uint32_t, 32> words_{};
};

}  // namespace warpemu::isa
