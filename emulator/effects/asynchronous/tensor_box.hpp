// Which bytes of a tensor a copy moves, and how they lie in shared memory.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "emulator/interpreter/transfers/pending.hpp"
#include "isa/tensor_map.hpp"

namespace warpemu::emulator {

/// A box is a sequence of rows, each of which runs along dimension 0.
///
/// In an interleaved tensor, dimension 0 is spatial and counts slices of 16 or 32 bytes. The channels come last but
/// one, and a copy takes a single slice of them.
class TensorBox {
 public:
  using Point = std::array<std::int64_t, isa::TensorMap::max_rank>;
  /// Rows start at a multiple of this, in both memories.
  static constexpr std::uint64_t chunk_bytes = 16;

  /// `offsets` are those of an im2col copy, packed like a corner.
  TensorBox(const isa::TensorMap& map, const Point& start, std::uint32_t offsets);

  /// Why the copy engine would refuse the box, or nothing. The rest may be asked only of a box that it accepts.
  [[nodiscard]] std::string objection(bool stores) const;

  /// The bytes of shared memory from the first row to the end of the last.
  [[nodiscard]] std::uint64_t shared_bytes() const;
  /// For a box that fits into shared memory at this offset.
  [[nodiscard]] SharedRows rows_at(std::uint32_t offset) const;
  /// The parts of the rows that lie inside the tensor.
  [[nodiscard]] std::vector<BulkStore::Run> runs() const;

 private:
  /// How a dimension is walked: from the start by `step` up to `end`, and then again from `restart`.
  struct Axis {
    std::int64_t size = 1;
    std::uint64_t stride = 0;
    std::int64_t step = 1;
    std::int64_t restart = 0;
    std::int64_t end = 0;
    std::int64_t offset = 0;
    bool is_spatial = false;
  };

  void lay_out_tile();
  void lay_out_column(std::uint32_t offsets);
  [[nodiscard]] std::string objection_to_start(bool stores) const;
  void add_row(const Point& at, std::uint32_t start, std::vector<BulkStore::Run>& runs) const;
  [[nodiscard]] std::uint64_t row_bytes() const { return row_units_ * axes_[0].stride; }
  [[nodiscard]] std::uint32_t swizzle_span() const { return 16U << map_.get(isa::TensorMap::swizzle); }
  [[nodiscard]] std::uint64_t pitch() const;

  isa::TensorMap map_;
  Point start_;
  unsigned rank_;
  bool is_interleaved_;
  std::array<Axis, isa::TensorMap::max_rank> axes_{};
  /// The first dimension that changes from row to row.
  unsigned first_outer_ = 1;
  std::uint64_t row_units_ = 1;
  std::uint64_t rows_ = 1;
};

}  // namespace warpemu::emulator
