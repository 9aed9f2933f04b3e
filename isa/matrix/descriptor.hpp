// The 64-bit descriptors that tell `wgmma` where in shared memory a matrix lies.
#pragma once

#include <cstdint>

namespace warpemu::isa::matrix {

/// A matrix is stored in chunks of 16 bytes. Eight *rows* of one, two, four or eight chunks make a pattern, and
/// swizzling permutes the chunks within each row of it.
class Descriptor {
 public:
  static constexpr unsigned chunk_bytes = 16;

  explicit constexpr Descriptor(std::uint64_t bits)
      : start_(field(bits, 0)),
        leading_offset_(field(bits, 16)),
        stride_offset_(field(bits, 32)),
        base_offset_(bits >> 49 & 7),
        row_shift_((4 - (bits >> 62)) % 4) {}

  /// Where a row holds part of one line: the address of that line's `chunk`.
  [[nodiscard]] constexpr std::uint32_t along_line(unsigned group, unsigned line, unsigned chunk) const {
    return address(group * stride_offset_ + (chunk >> row_shift_) * leading_offset_, line, chunk);
  }

  /// Where the matrix is transposed: the address of the chunk that holds element `k` of each line in the group.
  [[nodiscard]] constexpr std::uint32_t across_lines(unsigned group, unsigned k) const {
    const bool is_swizzled = row_shift_ != 0;
    const std::uint32_t to_next_groups = is_swizzled ? leading_offset_ : stride_offset_;
    const std::uint32_t to_next_elements = is_swizzled ? stride_offset_ : leading_offset_;
    return address((group >> row_shift_) * to_next_groups + k / rows * to_next_elements, k % rows, group);
  }

 private:
  static constexpr unsigned rows = 8;
  static constexpr std::uint32_t field_mask = 0x3fff;

  static constexpr std::uint32_t field(std::uint64_t bits, unsigned first) { return bits >> first & field_mask; }

  /// Swizzling goes by the address, and not by the place in the matrix.
  [[nodiscard]] constexpr std::uint32_t address(std::uint32_t pattern, unsigned row, unsigned chunk) const {
    const std::uint32_t in_row = (1U << row_shift_) - 1;
    const std::uint32_t plain = start_ + pattern + (row << row_shift_) + (chunk & in_row);
    return ((plain ^ ((plain / 8 - base_offset_) & in_row)) & field_mask) * chunk_bytes;
  }

  // The first three count chunks.
  std::uint32_t start_;
  std::uint32_t leading_offset_;
  std::uint32_t stride_offset_;
  std::uint32_t base_offset_;
  /// A row has two to this power of chunks.
  unsigned row_shift_;
};

}  // namespace warpemu::isa::matrix
