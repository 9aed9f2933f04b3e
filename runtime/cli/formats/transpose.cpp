#include "runtime/cli/formats/transpose.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace warpemu::cli {
namespace {

constexpr std::size_t tile_bytes = 4 * chunk_bytes;

/// A box within an array. Its first axis is the one that varies fastest, so reversing a box changes the layout.
struct Box {
  Shape start;
  Shape extent;
};

Shape reversed(Shape shape) {
  std::ranges::reverse(shape);
  return shape;
}

Shape strides_of(const Shape& extent) {
  Shape strides(extent.size(), 1);
  for (std::size_t axis = 1; axis < extent.size(); ++axis) strides[axis] = strides[axis - 1] * extent[axis - 1];
  return strides;
}

/// Calls `visit` with the index of each item of the box in turn.
template <class Visit>
void for_each_index(const Box& box, const Shape& strides, const Visit& visit) {
  std::uint64_t index = 0;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) index += box.start[axis] * strides[axis];
  Shape at(strides.size());
  for (std::uint64_t left = count_of(box.extent); left > 0; --left) {
    visit(index);
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      index += strides[axis];
      if (++at[axis] < box.extent[axis]) break;
      index -= at[axis] * strides[axis];
      at[axis] = 0;
    }
  }
}

class Transposer {
 public:
  Transposer(const File& in, std::uint64_t offset, const Shape& shape, std::size_t item_bytes, File& out)
      : in_(in),
        out_(out),
        offset_(offset),
        item_bytes_(item_bytes),
        in_strides_(strides_of(shape)),
        out_strides_(reversed(strides_of(reversed(shape)))) {}

  void move(Box box) {
    if (count_of(box.extent) * item_bytes_ <= tile_bytes) {
      move_tile(box);
      return;
    }
    const std::size_t axis = axis_to_halve(box);
    Box rest = box;
    box.extent[axis] /= 2;
    rest.start[axis] += box.extent[axis];
    rest.extent[axis] -= box.extent[axis];
    move(box);
    move(rest);
  }

 private:
  /// The one that leaves the longest runs of neighbours in both files.
  [[nodiscard]] std::size_t axis_to_halve(const Box& box) const {
    Shape spans(box.extent.size());
    for (std::size_t axis = 0; axis < spans.size(); ++axis) {
      if (box.extent[axis] > 1) spans[axis] = box.extent[axis] * std::min(in_strides_[axis], out_strides_[axis]);
    }
    return static_cast<std::size_t>(std::ranges::max_element(spans) - spans.begin());
  }

  /// Calls `transfer(offset, bytes)` for each run of neighbours in a file, with the part of `tile` that it matches.
  template <class Transfer>
  void for_each_run(const Box& box, const Shape& strides, std::span<std::byte> tile, const Transfer& transfer) const {
    std::uint64_t first = 0;
    std::uint64_t length = 0;
    const auto end_run = [&] {
      if (length > 0) transfer(first * item_bytes_, tile.first(length * item_bytes_));
      tile = tile.subspan(length * item_bytes_);
    };
    for_each_index(box, strides, [&](std::uint64_t index) {
      if (index != first + length) {
        end_run();
        first = index;
        length = 0;
      }
      ++length;
    });
    end_run();
  }

  void move_tile(const Box& box) {
    std::vector<std::byte> columns(count_of(box.extent) * item_bytes_);
    for_each_run(box, in_strides_, columns, [&](std::uint64_t at, auto bytes) { in_.read(offset_ + at, bytes); });

    std::vector<std::byte> rows(columns.size());
    std::byte* next = rows.data();
    const Box whole_tile{Shape(box.extent.size()), reversed(box.extent)};
    for_each_index(whole_tile, reversed(strides_of(box.extent)),
                   [&](std::uint64_t index) { next = std::copy_n(&columns[index * item_bytes_], item_bytes_, next); });

    for_each_run({reversed(box.start), reversed(box.extent)}, reversed(out_strides_), rows,
                 [&](std::uint64_t at, auto bytes) { out_.write(at, bytes); });
  }

  const File& in_;
  File& out_;
  std::uint64_t offset_;
  std::size_t item_bytes_;
  Shape in_strides_;
  Shape out_strides_;
};

}  // namespace

File to_row_major(const File& file, std::uint64_t offset, const Shape& shape, std::size_t item_bytes) {
  File out = File::scratch(file.name(), count_of(shape) * item_bytes);
  Transposer(file, offset, shape, item_bytes, out).move({Shape(shape.size()), shape});
  return out;
}

}  // namespace warpemu::cli
