#include "runtime/cli/arrays/array.hpp"

#include <utility>

#include "runtime/cli/error.hpp"

namespace warpemu::cli {

std::uint64_t count_of(const Shape& shape) {
  constexpr std::uint64_t limit = std::uint64_t{1} << 56;
  std::uint64_t count = 1;
  for (const std::uint64_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count) || count > limit) {
      refuse("{} elements are more than any memory holds", format_shape(shape));
    }
  }
  return count;
}

std::string format_shape(const Shape& shape) {
  std::string text;
  for (const std::uint64_t extent : shape) text += fmt::format("{}{}", text.empty() ? "" : "x", extent);
  return text.empty() ? "1" : text;
}

void for_each_chunk(const Array& array, const std::function<void(std::uint64_t, Elements)>& visit) {
  const std::uint64_t width = isa::bytes_of(array.type);
  const std::uint64_t total = array.bytes();
  std::vector<std::byte> chunk(std::min(total, chunk_bytes));
  for (std::uint64_t offset = 0; offset < total; offset += chunk.size()) {
    const Elements elements(array.type, std::span(chunk).first(std::min(chunk.size(), total - offset)));
    array.read(offset / width, elements);
    visit(offset / width, elements);
  }
}

Array file_array(Type type, Shape shape, File file, std::uint64_t offset) {
  return {type, std::move(shape), [type, file = std::move(file), offset](std::uint64_t first, Elements out) {
            file.read(offset + (first * isa::bytes_of(type)), out.bytes());
          }};
}

Array buffer_array(Type type, Shape shape, Buffer buffer) {
  return {type, std::move(shape), [type, buffer = std::move(buffer)](std::uint64_t first, Elements out) {
            buffer.read(out.bytes(), first * isa::bytes_of(type));
          }};
}

Array slice(Array array, std::uint64_t first, std::uint64_t count) {
  return {array.type, {count}, [read = std::move(array.read), first](std::uint64_t index, Elements out) {
            read(first + index, out);
          }};
}

Array convert(Array array, Type type) {
  const bool untyped = isa::kind_of(type) == isa::TypeKind::bits || isa::kind_of(array.type) == isa::TypeKind::bits;
  if (array.type == type || (untyped && isa::bytes_of(type) == isa::bytes_of(array.type))) {
    array.type = type;
    return array;
  }
  Shape shape = array.shape;
  return {type, std::move(shape), [source = std::move(array), type](std::uint64_t first, Elements out) {
            std::vector<std::byte> bytes(out.size() * isa::bytes_of(source.type));
            const Elements in(source.type, bytes);
            source.read(first, in);
            std::size_t i = 0;
            try {
              for (; i < out.size(); ++i) out.set(i, to_element(type, value_of(source.type, in[i])));
            } catch (const InputError& error) {
              refuse("element {}: {}", first + i, error.what());
            }
          }};
}

void copy(const Array& array, Buffer& buffer) {
  for_each_chunk(array, [&](std::uint64_t first, Elements elements) {
    buffer.write(elements.bytes(), first * isa::bytes_of(array.type));
  });
}

void copy(const Array& array, OutputFile& file) {
  for_each_chunk(array, [&](std::uint64_t, Elements elements) { file.write(elements.bytes()); });
}

}  // namespace warpemu::cli
