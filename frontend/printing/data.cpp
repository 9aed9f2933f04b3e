// Writes literals, declarations and initialisers as PTX.
#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

#include "frontend/printing/text.hpp"

namespace warpemu::frontend {
namespace {

/// Reads a variable's initial bytes from first to last.
class InitializerPrinter {
 public:
  InitializerPrinter(const isa::Module& module, const isa::Variable& variable)
      : module_(module), variable_(variable), relocations_(variable.relocations) {}

  std::string print(std::span<const std::uint64_t> dimensions) {
    if (dimensions.empty()) return print_scalar();
    std::string text = "{";
    for (std::uint64_t i = 0; i < dimensions.front() && offset_ < variable_.initial_bytes.size(); ++i) {
      if (i > 0) text += ", ";
      text += print(dimensions.subspan(1));
    }
    return text + "}";
  }

 private:
  std::string print_scalar() {
    const std::size_t start = offset_;
    offset_ += isa::bytes_of(variable_.type);
    if (!relocations_.empty() && relocations_.front().offset == start) {
      const isa::Relocation& relocation = relocations_.front();
      relocations_ = relocations_.subspan(1);
      return print_address(relocation);
    }
    std::uint64_t bits = 0;
    for (std::size_t i = std::min(offset_, variable_.initial_bytes.size()); i > start; --i) {
      bits = bits << 8 | variable_.initial_bytes[i - 1];
    }
    return literal_text(variable_.type, bits);
  }

  [[nodiscard]] std::string print_address(const isa::Relocation& relocation) const {
    const isa::Operand& target = relocation.target;
    const std::string& name = target.kind == isa::Operand::Kind::function ? module_.functions[target.index].name
                                                                          : module_.variables[target.index].name;
    std::string text = (relocation.generic ? "generic(" + name + ")" : name) + offset_text(target.value);
    return relocation.size > 1 ? text : fmt::format("{:#x}({})", std::uint64_t{0xff} << relocation.shift, text);
  }

  const isa::Module& module_;
  const isa::Variable& variable_;
  std::span<const isa::Relocation> relocations_;
  std::size_t offset_ = 0;
};

}  // namespace

std::string literal_text(isa::Type type, std::uint64_t bits) {
  if (type == isa::Type::f32) return fmt::format("0f{:08X}", static_cast<std::uint32_t>(bits));
  if (type == isa::Type::f64) return fmt::format("0d{:016X}", bits);
  if (!isa::is_signed(type)) return std::to_string(bits);
  const unsigned unused = 64 - isa::bits_of(type);
  return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
}

std::string offset_text(std::uint64_t offset) { return offset == 0 ? "" : '+' + literal_text(isa::Type::s64, offset); }

std::string_view linkage_text(isa::Linkage linkage) {
  // In the order of `Linkage`.
  constexpr auto words = std::to_array<std::string_view>({"", ".visible ", ".extern ", ".weak ", ".common "});
  return words.at(static_cast<std::size_t>(linkage));
}

std::string declaration_text(const isa::Variable& variable) {
  std::string text = fmt::format(".{} ", isa::name_of(variable.space));
  if (variable.managed) text += ".attribute(.managed) ";
  if (variable.alignment > isa::bytes_of(variable.type) * variable.vector) {
    text += fmt::format(".align {} ", variable.alignment);
  }
  if (variable.vector > 1) text += fmt::format(".v{} ", variable.vector);
  text += fmt::format(".{} {}", isa::name_of(variable.type), variable.name);
  for (const std::uint64_t length : variable.dimensions) text += length == 0 ? "[]" : fmt::format("[{}]", length);
  return text;
}

std::string initializer_text(const isa::Module& module, const isa::Variable& variable) {
  if (!variable.fields.empty()) {
    const auto field_text = [](const auto& field) { return field.first + " = " + field.second; };
    return " = {" + join(variable.fields, ", ", field_text) + "}";
  }
  if (variable.initial_bytes.empty()) return "";
  std::vector<std::uint64_t> dimensions = variable.dimensions;
  if (variable.vector > 1) dimensions.push_back(variable.vector);
  return " = " + InitializerPrinter(module, variable).print(dimensions);
}

isa::Variable first_declared(std::span<const isa::Register> registers) {
  isa::Variable declared{.name = registers.front().name, .space = isa::Space::reg, .type = registers.front().type};
  if (declared.name.ends_with(".x")) {
    declared.name.resize(declared.name.size() - 2);
    declared.vector = registers.size() > 2 && registers[2].name.ends_with(".z") ? 4 : 2;
  }
  return declared;
}

}  // namespace warpemu::frontend
