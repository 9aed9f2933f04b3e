// Checks an initialiser against its variable's shape and type, and lays out its bytes.
#include "frontend/resolution/initializer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "frontend/syntax/tokens.hpp"

namespace warpemu::frontend {
namespace {

using isa::Space;
using isa::Type;
using syntax::Initializer;
using Kind = isa::Operand::Kind;

// clang-format off
constexpr auto field_names = std::to_array<Text>({
    "width", "height", "depth", "channel_data_type", "channel_order", "normalized_coords", "force_unnormalized_coords",
    "filter_mode", "addr_mode_0", "addr_mode_1", "addr_mode_2", "array_size", "num_mipmap_levels", "num_samples",
    "memory_layout",
});
constexpr auto field_values = std::to_array<Text>({
    "nearest", "linear", "wrap", "mirror", "clamp_ogl", "clamp_to_edge", "clamp_to_border",
});
// clang-format on

void read_fields(isa::Variable& variable, const Initializer& initializer) {
  const auto* list = std::get_if<Initializer::List>(&initializer.value);
  for (const Initializer& item : list != nullptr ? std::span(*list) : std::span(&initializer, 1)) {
    const auto* field = std::get_if<Initializer::Field>(&item.value);
    if (list == nullptr || field == nullptr)
      refuse(item.text, "expected a list of fields, as in {filter_mode = linear}");
    if (std::ranges::count(field_names, field->name) == 0) {
      refuse(field->name, fmt::format("unknown field '{}'", field->name), did_you_mean(field->name, field_names));
    }
    if (syntax::is_letter(field->value.front()) && std::ranges::count(field_values, field->value) == 0) {
      refuse(field->value, fmt::format("unknown value '{}'", field->value), did_you_mean(field->value, field_values));
    }
    variable.fields[std::string(field->name)] = field->value;
  }
}

/// Writes values one after the other. So does ptxas, even where an inner list is short and C would leave a gap.
class Layout {
 public:
  Layout(ModuleContext& context, isa::Variable& variable) : context_(context), variable_(variable) {}

  void write(const Initializer& initializer, std::span<const std::uint64_t> dimensions) {
    if (!dimensions.empty()) {
      write_array(initializer, dimensions);
    } else if (variable_.vector > 1) {
      write_vector(initializer);
    } else {
      write_scalar(initializer);
    }
  }

 private:
  static const Initializer::List& list_of(const Initializer& initializer) {
    const auto* list = std::get_if<Initializer::List>(&initializer.value);
    if (list == nullptr) refuse(initializer.text, "expected a list in braces: one level for each dimension");
    return *list;
  }

  void write_array(const Initializer& initializer, std::span<const std::uint64_t> dimensions) {
    const Initializer::List& list = list_of(initializer);
    if (list.size() > dimensions.front()) {
      refuse(list[dimensions.front()].text,
             fmt::format("too many values: {} for a length of {}", list.size(), dimensions.front()));
    }
    for (const Initializer& item : list) write(item, dimensions.subspan(1));
    if (list.size() < dimensions.front() && short_list_.empty()) short_list_ = initializer.text;
  }

  void write_vector(const Initializer& initializer) {
    const Initializer::List& list = list_of(initializer);
    if (list.size() != variable_.vector) {
      refuse(initializer.text, fmt::format("a .v{0} takes {0} values, not {1}", variable_.vector, list.size()));
    }
    for (const Initializer& item : list) write_scalar(item);
  }

  void write_scalar(const Initializer& initializer) {
    if (!short_list_.empty() && !std::exchange(has_warned_, true)) {
      context_.reporter.warn(short_list_, "this list is short, so the values after it move up, as they do in ptxas",
                             "fill it with zeros");
    }
    std::uint64_t bits = 0;
    if (const auto* constant = std::get_if<syntax::Constant>(&initializer.value)) {
      bits = encode(*constant, initializer.text);
    } else if (const auto* address = std::get_if<Initializer::Address>(&initializer.value)) {
      relocate(*address, initializer.text);
    } else {
      refuse(initializer.text, fmt::format("expected a single .{} value", isa::name_of(variable_.type)));
    }
    for (unsigned i = 0; i < isa::bytes_of(variable_.type); ++i, bits >>= 8) {
      variable_.initial_bytes.push_back(static_cast<std::uint8_t>(bits));
    }
  }

  /// ptxas converts a double for a 32-bit variable. Otherwise it copies bits, whatever the widths.
  [[nodiscard]] std::uint64_t encode(syntax::Constant constant, Text where) const {
    const Type type = variable_.type;
    if (isa::kind_of(type) != isa::TypeKind::bits && isa::is_float(type) != isa::is_float(constant.type)) {
      refuse(
          where,
          fmt::format("a .{} cannot start as {}", isa::name_of(type), isa::is_float(type) ? "an integer" : "a float"),
          isa::is_float(type) ? "write 1.0 for 1" : "");
    }
    if (constant.type == Type::f64 && isa::bits_of(type) == 32) {
      return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(constant.bits)));
    }
    if (constant.type == Type::f32 && type == Type::f64) {
      context_.reporter.warn(where, "a 0f literal is not converted: its bits become the low half of the .f64",
                             "write a 0d literal or a decimal number");
    }
    return constant.bits;
  }

  [[nodiscard]] isa::Operand target_of(const Initializer::Address& address) const {
    const auto symbol = context_.scopes.find(address.name);
    if (!symbol) context_.refuse_undeclared(address.name, "an initialiser can only name what is declared before it");
    if (symbol->kind == Kind::function) {
      if (address.generic || address.offset != 0)
        refuse(address.name, "a function's address takes no generic() or offset");
    } else {
      const Space space = symbol->kind == Kind::variable ? context_.module.variables[symbol->index].space : Space::reg;
      if (space != Space::global && space != Space::constant) {
        refuse(address.name, "an initialiser can only name a function, or a .global or .const variable");
      }
    }
    return {.kind = symbol->kind, .index = symbol->index, .value = address.offset};
  }

  void relocate(const Initializer::Address& address, Text where) {
    const Type type = variable_.type;
    const bool is_masked = address.mask_shift.has_value();
    if (type != Type::u64 && type != Type::u32 && (type != Type::u8 || !is_masked)) {
      refuse(where, fmt::format("a .{} cannot hold an address", isa::name_of(type)), "declare it as .u64");
    }
    if (address.generic) context_.require(where, "generic()", {31});
    if (is_masked) context_.require(where, "a byte mask", {71});
    variable_.relocations.push_back({.offset = variable_.initial_bytes.size(),
                                     .size = static_cast<std::uint8_t>(is_masked ? 1 : isa::bytes_of(type)),
                                     .shift = address.mask_shift.value_or(0),
                                     .generic = address.generic,
                                     .target = target_of(address)});
  }

  ModuleContext& context_;
  isa::Variable& variable_;
  Text short_list_;
  bool has_warned_ = false;
};

}  // namespace

void initialize(ModuleContext& context, isa::Variable& variable, const Initializer& initializer) {
  if (variable.space != Space::global && variable.space != Space::constant) {
    refuse(initializer.text, fmt::format("a .{} variable cannot have an initial value", isa::name_of(variable.space)),
           "only .global and .const variables can; set it with an instruction");
  }
  if (variable.linkage == isa::Linkage::external) refuse(initializer.text, "an .extern variable has no initial value");
  if (variable.type == Type::f16 || variable.type == Type::f16x2) {
    refuse(initializer.text, fmt::format("a .{} variable cannot have an initial value", isa::name_of(variable.type)),
           fmt::format("declare it as .b{} and give its bits", isa::bits_of(variable.type)));
  }
  if (isa::kind_of(variable.type) == isa::TypeKind::opaque) {
    read_fields(variable, initializer);
  } else {
    Layout(context, variable).write(initializer, variable.dimensions);
  }
}

}  // namespace warpemu::frontend
