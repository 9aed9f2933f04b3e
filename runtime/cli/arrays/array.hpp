// Arrays that are read a piece at a time, so that none but a device's buffer is ever whole in memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <warpemu/buffer.hpp>

#include "runtime/cli/arrays/element.hpp"
#include "runtime/cli/system/file.hpp"

namespace warpemu::cli {

/// Extents, the outermost first, as in C.
using Shape = std::vector<std::uint64_t>;

/// As in NumPy.
inline constexpr std::size_t most_dimensions = 64;

/// Refuses a shape too large for any machine, so that sizes in bytes cannot overflow.
[[nodiscard]] std::uint64_t count_of(const Shape& shape);
/// `480x640x3`
[[nodiscard]] std::string format_shape(const Shape& shape);

/// A fill, a file or a buffer.
struct Array {
  Type type = Type::none;
  Shape shape;
  /// Fills `out` with the elements from index `first` on.
  std::function<void(std::uint64_t first, Elements out)> read;

  [[nodiscard]] std::uint64_t count() const { return count_of(shape); }
  [[nodiscard]] std::uint64_t bytes() const { return count() * isa::bytes_of(type); }
};

/// Calls `visit(first, elements)` for each piece of the array in turn.
void for_each_chunk(const Array& array, const std::function<void(std::uint64_t first, Elements elements)>& visit);

/// The array whose element `i` is `element(i)`.
template <class Generator>
[[nodiscard]] Array generated_array(Type type, Shape shape, Generator element) {
  return {type, std::move(shape), [element = std::move(element)](std::uint64_t first, Elements out) {
            for (std::size_t i = 0; i < out.size(); ++i) out.set(i, element(first + i));
          }};
}

/// The elements that lie in a file from `offset` on, or at the start of a buffer.
[[nodiscard]] Array file_array(Type type, Shape shape, File file, std::uint64_t offset = 0);
[[nodiscard]] Array buffer_array(Type type, Shape shape, Buffer buffer);

/// `count` elements from `first` on, in one dimension.
[[nodiscard]] Array slice(Array array, std::uint64_t first, std::uint64_t count);
/// The same values in another type, as `to_element` gives them. To or from a `b` type of equal width, the same bits.
[[nodiscard]] Array convert(Array array, Type type);

void copy(const Array& array, Buffer& buffer);
void copy(const Array& array, OutputFile& file);

}  // namespace warpemu::cli
