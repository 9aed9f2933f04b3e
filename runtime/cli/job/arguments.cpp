#include "runtime/cli/job/arguments.hpp"

#include <algorithm>
#include <optional>

#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

constexpr std::size_t deepest_structure = 32;

/// A value as C would lay it out.
struct Encoded {
  std::vector<std::byte> bytes;
  std::size_t alignment = 1;

  void pad_to(std::size_t multiple) { bytes.resize((bytes.size() + multiple - 1) / multiple * multiple); }
};

Encoded encode_bits(Bits bits, std::size_t width) {
  const auto bytes = std::as_bytes(std::span(&bits, 1)).first(width);
  return {{bytes.begin(), bytes.end()}, width};
}

Type bits_type(std::size_t width) { return element_type(fmt::format("b{}", 8 * width)); }

/// A number for a parameter of `type`. Compilers declare a C `int` as `.u32` and some declare a `float` as `.b32`, so
/// an unsigned parameter takes negative numbers too, and plain bits take either kind.
Encoded encode_number(std::string_view text, Type type) {
  const std::size_t width = isa::bytes_of(type);
  const bool is_bits = isa::kind_of(type) == isa::TypeKind::bits;
  if (classify_literal(text) == Literal::floating && !isa::is_float(type)) {
    if (!is_bits) refuse("{} is a float, but the parameter is an integer", quote(text));
    if (width < 4) refuse("{} needs a type, as in f16:{}", quote(text), text);
    type = width == 4 ? Type::f32 : Type::f64;
  } else if (isa::kind_of(type) == isa::TypeKind::unsigned_integer && text.starts_with('-')) {
    type = element_type(fmt::format("s{}", 8 * width));
  }
  return encode_bits(parse_element(type, text), width);
}

Encoded encode_hex(std::string_view digits) {
  Encoded value;
  for (; !digits.empty(); digits.remove_prefix(2)) {
    const auto byte = digits.size() < 2 ? std::nullopt : to_count(fmt::format("0x{}", digits.substr(0, 2)));
    if (!byte) refuse("hex: takes two hexadecimal digits for each byte");
    value.bytes.push_back(static_cast<std::byte>(*byte));
  }
  return value;
}

class Encoder {
 public:
  Encoder(const Parameter& parameter, const Workspace& workspace, const Addresses& elsewhere)
      : parameter_(parameter), type_(find_element_type(parameter.type)), workspace_(workspace), elsewhere_(elsewhere) {
    // Such as `.f16x2` and `.texref`, which can be given as bits.
    if (!type_ && !parameter.is_array && parameter.size <= sizeof(Bits)) type_ = bits_type(parameter.size);
  }

  [[nodiscard]] Argument encode_argument(std::string_view text) const {
    Encoded value = encode(text, 0);
    // A structure may be aligned to 16 bytes, as `float4` is, with padding that its fields do not show.
    const std::size_t size = value.bytes.size();
    const bool lacks_only_padding = size > 8 && size < parameter_.size && size + 16 > parameter_.size;
    if (text.starts_with('{') && parameter_.size % 16 == 0 && lacks_only_padding) value.pad_to(16);
    if (value.bytes.size() != parameter_.size) {
      refuse("{} is {}, but the parameter is {}{}", quote(text), counted(value.bytes.size(), "byte"), parameter_.size,
             parameter_.is_array ? "; write a structure with the types of its fields, as in {u32:3,f32:0.5,x}" : "");
    }
    return Argument(std::span<const std::byte>(value.bytes));
  }

 private:
  [[nodiscard]] Encoded encode(std::string_view text, std::size_t depth) const {
    if (text.empty()) refuse("a value is missing");
    if (text.starts_with('{')) return encode_structure(text, depth);
    const bool is_whole_scalar = depth == 0 && !parameter_.is_array;
    if (const Cut typed = cut(text, ':'); typed.found) {
      if (typed.head == "hex") return encode_hex(typed.tail);
      const Type type = element_type(typed.head);
      if (is_whole_scalar) check_kind(text, type);
      return encode_bits(parse_element(type, typed.tail), isa::bytes_of(type));
    }
    if (classify_literal(text) != Literal::none) {
      if (!type_) refuse("{} needs a type, as in u64:{}", quote(text), text);
      return encode_number(text, *type_);
    }
    if (is_digit(text[0]) || text[0] == '-' || text[0] == '.') refuse("{} is not a number", quote(text));
    const Image* image = workspace_.find_image(text);
    const Bits address = image != nullptr ? moved(text, image->handle()) : address_of(text);
    if (is_whole_scalar && (parameter_.size != sizeof address || isa::is_float(*type_))) {
      if (image != nullptr) refuse("{} is a texture or a surface, but the parameter is no 64-bit handle", quote(text));
      refuse("{} is a buffer, but the parameter is no 64-bit pointer", quote(text));
    }
    return encode_bits(address, sizeof address);
  }

  [[nodiscard]] Encoded encode_structure(std::string_view text, std::size_t depth) const {
    if (!text.ends_with('}')) refuse("{} does not end with its closing brace", quote(text));
    if (depth == deepest_structure) refuse("structures nest at most {} deep", deepest_structure);
    Encoded whole;
    for (const std::string_view part : split_arguments(text.substr(1, text.size() - 2))) {
      const Encoded field = encode(part, depth + 1);
      whole.pad_to(field.alignment);
      whole.bytes.insert(whole.bytes.end(), field.bytes.begin(), field.bytes.end());
      whole.alignment = std::max(whole.alignment, field.alignment);
    }
    whole.pad_to(whole.alignment);
    return whole;
  }

  void check_kind(std::string_view text, Type given) const {
    if (!type_ || isa::kind_of(*type_) == isa::TypeKind::bits || isa::kind_of(given) == isa::TypeKind::bits) return;
    // Before `.b16`, compilers declared half-precision parameters as `.u16`.
    if (isa::is_float(given) == isa::is_float(*type_) || (isa::is_float(given) && isa::bytes_of(given) < 4)) return;
    refuse(
        "{} is {}", quote(text),
        isa::is_float(given) ? "a float, but the parameter is an integer" : "an integer, but the parameter is a float");
  }

  /// `x`, or `x+16` for its element 16.
  [[nodiscard]] Bits address_of(std::string_view text) const {
    const Cut sum = cut(text, '+');
    const Workspace::Entry& entry = workspace_.find(sum.head);
    const auto index = sum.found ? to_count(sum.tail) : 0;
    if (!index) refuse("{} is not a pointer such as {}+16", quote(text), sum.head);
    if (*index > entry.array.count()) {
      refuse("{} is past the end of the {} of {}", quote(text), counted(entry.array.count(), "element"), sum.head);
    }
    return moved(sum.head, entry.buffer.address()) + (*index * isa::bytes_of(entry.array.type));
  }

  [[nodiscard]] Bits moved(std::string_view name, Bits here) const {
    const auto found = elsewhere_.find(name);
    return found != elsewhere_.end() ? found->second : here;
  }

  const Parameter& parameter_;
  std::optional<Type> type_;
  const Workspace& workspace_;
  const Addresses& elsewhere_;
};

std::string declaration_of(const Parameter& parameter) {
  const std::string declaration = fmt::format(".{} {}", parameter.type, parameter.name);
  const auto type = isa::type_named(parameter.type);
  if (!parameter.is_array || !type) return declaration;
  return fmt::format("{}[{}]", declaration, parameter.size / isa::bytes_of(*type));
}

}  // namespace

std::vector<std::string_view> split_arguments(std::string_view list) {
  std::vector<std::string_view> items;
  if (trim(list).empty()) return items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < list.size() && depth >= 0; ++at) {
    depth += static_cast<int>(list[at] == '{') - static_cast<int>(list[at] == '}');
    if (list[at] != ',' || depth > 0) continue;
    items.push_back(trim(list.substr(start, at - start)));
    start = at + 1;
  }
  if (depth != 0) refuse("the braces in {} do not pair up", quote(list));
  items.push_back(trim(list.substr(start)));
  return items;
}

std::string signature_of(const Kernel& kernel) {
  std::string list;
  for (const Parameter& parameter : kernel.parameters()) list += (list.empty() ? "" : ", ") + declaration_of(parameter);
  return fmt::format("{}({})", kernel.name(), list);
}

std::vector<Argument> bind_arguments(const Launch& launch, const Kernel& kernel, const Workspace& workspace,
                                     const Addresses& elsewhere) {
  const std::vector<Parameter>& parameters = kernel.parameters();
  const std::vector<Text>& given = launch.arguments;
  if (given.size() != parameters.size()) {
    (given.empty() ? launch.origin : given.back().origin)
        .fail(fmt::format("{} takes {}, not {}", signature_of(kernel), counted(parameters.size(), "argument"),
                          given.size()));
  }
  std::vector<Argument> arguments;
  for (std::size_t i = 0; i < given.size(); ++i) {
    try {
      arguments.push_back(Encoder(parameters[i], workspace, elsewhere).encode_argument(given[i].text));
    } catch (const InputError& error) {
      given[i].origin.fail(fmt::format("{}\n  for argument {}, {}, of {}", error.what(), i + 1,
                                       declaration_of(parameters[i]), signature_of(kernel)));
    }
  }
  return arguments;
}

}  // namespace warpemu::cli
