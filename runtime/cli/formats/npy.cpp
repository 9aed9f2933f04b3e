#include "runtime/cli/formats/npy.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <utility>

#include "runtime/cli/error.hpp"
#include "runtime/cli/formats/transpose.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = std::size_t{1} << 20;

[[noreturn]] void damaged(const File& file, std::string_view cause) {
  refuse("'{}' is not a valid .npy file: {}", file.name(), cause);
}

/// The Python dictionary that describes the array.
struct Header {
  std::string text;
  std::uint64_t end = 0;
};

Header read_header(const File& file) {
  if (file.size() == 0) damaged(file, "it is empty");
  if (!magic.starts_with(file.read_some(0, magic.size()))) damaged(file, "it does not start as one");
  std::uint8_t version = 0;
  file.read(magic.size(), std::as_writable_bytes(std::span(&version, 1)));
  if (version < 1 || version > 3) refuse("'{}' is a .npy file of version {}; 1 to 3 are known", file.name(), version);

  const std::size_t length_at = magic.size() + 2;
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  file.read(length_at, std::as_writable_bytes(std::span(&length, 1)).first(length_bytes));
  if (length > longest_header)
    damaged(file, fmt::format("its header is over the limit of {} MiB", longest_header >> 20));
  Header header{.text = std::string(length, '\0'), .end = length_at + length_bytes + length};
  file.read(length_at + length_bytes, std::as_writable_bytes(std::span(header.text)));
  std::ranges::replace(header.text, '"', '\'');
  return header;
}

/// The header from the value of `key` on.
std::string_view value_at(const File& file, std::string_view header, std::string_view key) {
  const std::size_t at = header.find(fmt::format("'{}'", key));
  const std::string_view value = at == std::string_view::npos ? "" : cut(header.substr(at), ':').tail;
  if (value.empty()) damaged(file, fmt::format("its header has no '{}'", key));
  return value;
}

Shape parse_shape(const File& file, std::string_view value) {
  const Cut tuple = cut(value.substr(1), ')');
  if (!value.starts_with('(') || !tuple.found) damaged(file, "its shape is no tuple");
  Shape shape;
  for (std::string_view part : split(tuple.head, ',')) {
    if (part.ends_with('L')) part.remove_suffix(1);  // Python 2's long integers.
    if (part.empty()) continue;
    const auto extent = to_count(part);
    if (!extent) damaged(file, "its shape is no tuple of extents");
    if (shape.size() == most_dimensions) damaged(file, fmt::format("it has over {} dimensions", most_dimensions));
    shape.push_back(*extent);
  }
  return shape;
}

bool parse_is_fortran_order(const File& file, std::string_view value) {
  if (!value.starts_with("True") && !value.starts_with("False"))
    damaged(file, "its fortran_order is not True or False");
  return value.starts_with("True");
}

struct Encoding {
  Type type = Type::none;
  bool big_endian = false;
  bool complex = false;
};

/// The libraries that add small floats to NumPy save them as plain bytes, or as a float of one byte.
bool is_untyped(char kind, std::uint64_t bytes) { return kind == 'V' || (kind == 'f' && bytes == 1); }

std::optional<Type> type_of_kind(char kind, std::uint64_t bytes, std::optional<Type> wanted) {
  if (bytes > 2 * sizeof(double)) return std::nullopt;
  if (is_untyped(kind, bytes)) return wanted && isa::bytes_of(*wanted) == bytes ? wanted : std::nullopt;
  switch (kind) {
    case 'b': return bytes == 1 ? std::optional(Type::pred) : std::nullopt;
    case 'i': return find_element_type(fmt::format("s{}", bytes * 8));
    case 'u': return find_element_type(fmt::format("u{}", bytes * 8));
    case 'f': return find_element_type(fmt::format("f{}", bytes * 8));
    case 'c': return find_element_type(fmt::format("f{}", bytes * 4));
    default: return std::nullopt;
  }
}

/// What an array holds that no buffer can, and the remedy.
std::string explain_kind(char kind, std::uint64_t bytes) {
  if (is_untyped(kind, bytes) && std::has_single_bit(bytes) && bytes <= sizeof(double)) {
    const std::string type = bytes == 1   ? (kind == 'f' ? "e5m2" : "e4m3")
                             : bytes == 2 ? "bf16"
                                          : fmt::format("b{}", 8 * bytes);
    return fmt::format("values of {} with no type; put theirs in front, such as {}:", counted(bytes, "byte"), type);
  }
  if (kind == 'f' && bytes > sizeof(double)) return "long doubles; save them with astype('float64')";
  if (kind == 'c' && bytes > 2 * sizeof(double)) return "long doubles; save them with astype('complex128')";
  if (kind == 'M' || kind == 'm') return "dates or durations; save them with astype('int64')";
  if (kind == 'S' || kind == 'U') return "strings, not numbers";
  if (kind == 'O') return "pickled Python objects, not numbers";
  return "no integers, floats or bools";
}

/// `'<f4'`
Encoding parse_encoding(const File& file, std::string_view value, std::optional<Type> wanted) {
  if (value.starts_with('[')) refuse("'{}' holds records; save each field as an array of its own", file.name());
  if (value.starts_with('u')) value.remove_prefix(1);  // Python 2's Unicode strings.
  const std::string_view description = cut(value.substr(value.empty() ? 0 : 1), '\'').head;
  const std::string_view code = description.substr(std::min(description.find_first_not_of("<>|="), description.size()));
  if (!value.starts_with('\'') || code.empty()) damaged(file, "its descr names no type");
  const std::uint64_t bytes = to_count(code.substr(1)).value_or(0);
  const std::optional<Type> type = type_of_kind(code[0], bytes, wanted);
  if (!type) refuse("'{}' has NumPy's type {}: {}", file.name(), quote(description), explain_kind(code[0], bytes));
  return {.type = *type, .big_endian = description.starts_with('>'), .complex = code[0] == 'c'};
}

/// To NumPy, any byte but 0 is true.
Array normalise_truth(Array array) {
  array.read = [read = std::move(array.read)](std::uint64_t first, Elements out) {
    read(first, out);
    for (std::size_t i = 0; i < out.size(); ++i) out.set(i, out[i] != 0 ? 1 : 0);
  };
  return array;
}

Array swap_bytes(Array array) {
  const unsigned unused_bits = 64 - (8 * isa::bytes_of(array.type));
  array.read = [read = std::move(array.read), unused_bits](std::uint64_t first, Elements out) {
    read(first, out);
    for (std::size_t i = 0; i < out.size(); ++i) out.set(i, __builtin_bswap64(out[i]) >> unused_bits);
  };
  return array;
}

char kind_letter(Type type) {
  if (type == Type::pred) return 'b';
  if (isa::is_float(type)) return 'f';
  return isa::is_signed(type) ? 'i' : 'u';
}

}  // namespace

bool is_npy(const File& file) { return file.read_some(0, magic.size()) == magic; }

void check_not_npz(const File& file) {
  // A ZIP file starts with the header of its first member, which ends in that member's name.
  constexpr std::size_t name_length_at = 26;
  constexpr std::size_t name_at = 30;
  const std::string start = file.read_some(0, name_at);
  if (start.size() < name_at || !start.starts_with("PK\3\4")) return;
  std::uint16_t length = 0;
  std::memcpy(&length, &start[name_length_at], sizeof length);
  if (const std::string member = file.read_some(name_at, length); member.ends_with(".npy")) {
    refuse("'{}' is a .npz archive; unzip it, and name one of its arrays, such as {}", file.name(), quote(member));
  }
}

Array read_npy(const File& file, std::optional<Type> wanted) {
  const Header header = read_header(file);
  const Encoding encoding = parse_encoding(file, value_at(file, header.text, "descr"), wanted);
  const Shape extents = parse_shape(file, value_at(file, header.text, "shape"));
  const std::size_t item_bytes = std::size_t{isa::bytes_of(encoding.type)} * (encoding.complex ? 2 : 1);
  const std::uint64_t needed = count_of(extents) * item_bytes;
  if (file.size() - header.end < needed) {
    refuse("'{}' is cut short: its shape {} needs {}, and it has {}", file.name(), format_shape(extents),
           counted(needed, "byte"), file.size() - header.end);
  }

  Shape shape = extents;
  if (encoding.complex) shape.push_back(2);
  Array array = parse_is_fortran_order(file, value_at(file, header.text, "fortran_order"))
                    ? file_array(encoding.type, shape, to_row_major(file, header.end, extents, item_bytes))
                    : file_array(encoding.type, shape, file, header.end);
  if (encoding.type == Type::pred) return normalise_truth(std::move(array));
  return encoding.big_endian ? swap_bytes(std::move(array)) : array;
}

void write_npy(const Array& array, OutputFile& out) {
  const bool unknown_to_numpy = array.type == Type::bf16 || array.type == Type::e4m3 || array.type == Type::e5m2;
  const Array stored = convert(array, unknown_to_numpy ? Type::f32 : array.type);
  const unsigned width = isa::bytes_of(stored.type);
  std::string extents;
  for (const std::uint64_t extent : stored.shape) extents += fmt::format("{}{}", extents.empty() ? "" : ", ", extent);
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", width == 1 ? '|' : '<',
                  kind_letter(stored.type), width, extents, stored.shape.size() == 1 ? "," : "");
  // The values start on a multiple of 64 bytes, after a newline.
  const std::size_t unpadded = magic.size() + 4 + header.size() + 1;
  header.append((64 - (unpadded % 64)) % 64, ' ').push_back('\n');
  const auto length = static_cast<std::uint16_t>(header.size());

  out.write(std::string(magic) + '\1' + '\0');
  out.write(std::as_bytes(std::span(&length, 1)));
  out.write(header);
  copy(stored, out);
}

}  // namespace warpemu::cli
