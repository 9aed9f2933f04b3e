// The rules, and what is refused, were recorded on Hopper.
#include "emulator/effects/asynchronous/tensor_box.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

using isa::TensorMap;

constexpr std::uint64_t widest_interleave = 2;

}  // namespace

TensorBox::TensorBox(const TensorMap& map, const Point& start, std::uint32_t offsets)
    : map_(map),
      start_(start),
      rank_(static_cast<unsigned>(map.get(TensorMap::rank))),
      is_interleaved_(map.get(TensorMap::interleave) != 0) {
  const std::uint64_t unit = is_interleaved_ ? 8U << map.get(TensorMap::interleave) : isa::bytes_of(map.type());
  for (unsigned dimension = 0; dimension < rank_; ++dimension) {
    const bool has_step = dimension != 0 || is_interleaved_;
    axes_[dimension] = {.size = static_cast<std::int64_t>(map.get(TensorMap::size(dimension))),
                        .stride = dimension == 0 ? unit : map.stride(dimension - 1),
                        .step = has_step ? static_cast<std::int64_t>(map.get(TensorMap::step(dimension))) : 1,
                        .restart = start[dimension],
                        .end = start[dimension] + 1};
  }
  map.get(TensorMap::is_im2col) != 0 ? lay_out_column(offsets) : lay_out_tile();
}

void TensorBox::lay_out_tile() {
  for (unsigned dimension = 0; dimension < rank_; ++dimension) {
    if (is_interleaved_ && dimension + 2 == rank_) continue;
    Axis& axis = axes_[dimension];
    const auto extent = static_cast<std::int64_t>(map_.get(TensorMap::box(dimension)));
    axis.end = axis.restart + extent;
    (dimension == 0 ? row_units_ : rows_) *= static_cast<std::uint64_t>((extent + axis.step - 1) / axis.step);
  }
}

/// A row is a pixel. Pixels run through the window between the corners, and on into the next image.
void TensorBox::lay_out_column(std::uint32_t offsets) {
  first_outer_ = is_interleaved_ ? 0 : 1;
  row_units_ = is_interleaved_ ? 1 : map_.get(TensorMap::box(0));
  rows_ = map_.get(TensorMap::pixels);
  const unsigned bits = TensorMap::corner_bits(rank_);
  for (unsigned spatial = 0; spatial + 2 < rank_; ++spatial) {
    Axis& axis = axes_[first_outer_ + spatial];
    axis.is_spatial = true;
    axis.restart = map_.get_signed(map_.lower_corner(spatial));
    axis.end = axis.size + map_.get_signed(map_.upper_corner(spatial));
    axis.offset = offsets >> (spatial * bits) & ((1U << bits) - 1);
  }
  axes_[rank_ - 1].end = std::numeric_limits<std::int64_t>::max();
}

std::string TensorBox::objection(bool stores) const {
  if (map_.type() == isa::Type::none) return "the tensor map has no valid element type";
  if (map_.get(TensorMap::interleave) > widest_interleave || (is_interleaved_ && rank_ < 3)) {
    return "the tensor map has no valid interleave";
  }
  if (map_.address() % chunk_bytes != 0) {
    return fmt::format("the tensor's address {:#x} must be a multiple of {}", map_.address(), chunk_bytes);
  }
  if (row_bytes() % chunk_bytes != 0) {
    return fmt::format("a row of the box must have a multiple of {} bytes, not {}", chunk_bytes, row_bytes());
  }
  if (row_bytes() > pitch()) {
    return fmt::format("a row of {} bytes is too long for a swizzle of {}", row_bytes(), swizzle_span());
  }
  return objection_to_start(stores);
}

std::string TensorBox::objection_to_start(bool stores) const {
  if (static_cast<std::uint64_t>(start_[0]) * axes_[0].stride % chunk_bytes != 0) {
    return fmt::format("coordinate 0 must be at a multiple of {} bytes, and {} elements of {} bytes are not",
                       chunk_bytes, start_[0], axes_[0].stride);
  }
  for (unsigned dimension = 0; dimension < rank_; ++dimension) {
    const Axis& axis = axes_[dimension];
    const std::int64_t start = start_[dimension];
    if (stores && start < 0) return fmt::format("coordinate {} of a store is negative: {}", dimension, start);
    if (!axis.is_spatial) continue;
    if (start < axis.restart || start >= axis.end) {
      return fmt::format("coordinate {} is {}, outside the im2col window from {} to {}", dimension, start, axis.restart,
                         axis.end - 1);
    }
    if (stores && (axis.restart < 0 || axis.end > axis.size)) {
      return fmt::format("the im2col window of a store must lie inside the tensor, and does not in dimension {}",
                         dimension);
    }
  }
  return {};
}

/// A swizzled row takes a whole span, however short it is.
std::uint64_t TensorBox::pitch() const {
  return is_interleaved_ || map_.get(TensorMap::swizzle) == 0 ? row_bytes() : swizzle_span();
}

std::uint64_t TensorBox::shared_bytes() const { return align_up(rows_ * pitch(), swizzle_span()); }

SharedRows TensorBox::rows_at(std::uint32_t offset) const {
  return {.offset = offset,
          .row_bytes = static_cast<std::uint32_t>(row_bytes()),
          .rows = static_cast<std::uint32_t>(rows_),
          .pitch = static_cast<std::uint32_t>(pitch()),
          .swizzle = (1U << map_.get(TensorMap::swizzle)) - 1};
}

std::vector<BulkStore::Run> TensorBox::runs() const {
  std::vector<BulkStore::Run> runs;
  runs.reserve(rows_);
  Point at = start_;
  for (std::uint64_t row = 0; row < rows_; ++row) {
    add_row(at, static_cast<std::uint32_t>(row * row_bytes()), runs);
    for (unsigned dimension = first_outer_; dimension < rank_; ++dimension) {
      at[dimension] += axes_[dimension].step;
      if (at[dimension] < axes_[dimension].end) break;
      at[dimension] = axes_[dimension].restart;
    }
  }
  return runs;
}

void TensorBox::add_row(const Point& at, std::uint32_t start, std::vector<BulkStore::Run>& runs) const {
  std::uint64_t address = map_.address();
  for (unsigned dimension = 1; dimension < rank_; ++dimension) {
    const std::int64_t index = at[dimension] + axes_[dimension].offset;
    if (index < 0 || index >= axes_[dimension].size) return;
    address += static_cast<std::uint64_t>(index) * axes_[dimension].stride;
  }
  const Axis& inner = axes_[0];
  const auto units = static_cast<std::int64_t>(row_units_);
  const std::int64_t units_per_run = inner.step == 1 ? units : 1;
  const auto bytes_of = [&](std::int64_t count) { return static_cast<std::uint64_t>(count) * inner.stride; };
  for (std::int64_t unit = 0; unit < units; unit += units_per_run) {
    const std::int64_t wanted = at[0] + inner.offset + unit * inner.step;
    const std::int64_t first = std::max<std::int64_t>(wanted, 0);
    const std::int64_t last = std::min(wanted + units_per_run, inner.size);
    if (first >= last) continue;
    runs.push_back({address + bytes_of(first), static_cast<std::uint32_t>(start + bytes_of(unit + first - wanted)),
                    static_cast<std::uint32_t>(bytes_of(last - first))});
  }
}

}  // namespace warpemu::emulator
