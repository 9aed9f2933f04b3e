// Which types, shapes, spaces and linkages a declaration may combine.
#include "frontend/resolution/variables.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "frontend/limits.hpp"
#include "frontend/resolution/initializer.hpp"

namespace warpemu::frontend {
namespace {

using isa::Linkage;
using isa::Space;
using isa::Type;

constexpr unsigned max_vector_bits = 128;
constexpr unsigned max_argument_alignment = 128;

// clang-format off
constexpr auto declarable_types = std::to_array<Text>({
    ".pred", ".b8", ".b16", ".b32", ".b64", ".b128", ".u8", ".u16", ".u32", ".u64", ".s8", ".s16", ".s32", ".s64",
    ".f16", ".f16x2", ".f32", ".f64", ".texref", ".samplerref", ".surfref",
});
// clang-format on

Type read_type(ModuleContext& context, Text word) {
  const auto type = isa::type_named(word.substr(1));
  if (!type) refuse(word, fmt::format("unknown type '{}'", word), did_you_mean(word, declarable_types));
  if (std::ranges::count(declarable_types, word) == 0) {
    refuse(word, fmt::format("'{}' is a type of instructions only", word),
           fmt::format("declare it as .b{}", 8 * isa::bytes_of(*type)));
  }
  if (type == Type::b128) context.require(word, "'.b128'", {83, 70});
  if (type == Type::f16x2) context.require(word, "'.f16x2'", {42, 53});
  if (isa::kind_of(*type) == isa::TypeKind::opaque) context.require(word, fmt::format("'{}'", word), {15});
  if (type == Type::samplerref && !context.module.header.independent_texture_mode) {
    refuse(word, "'.samplerref' needs the target option texmode_independent");
  }
  return *type;
}

std::uint8_t read_vector(Text word, Type type) {
  if (word.empty()) return 1;
  if (word != ".v2" && word != ".v4") refuse(word, "a vector is declared with .v2 or .v4");
  if (type == Type::pred || isa::kind_of(type) == isa::TypeKind::opaque) {
    refuse(word, fmt::format("there are no vectors of .{}", isa::name_of(type)));
  }
  const std::uint8_t length = word == ".v2" ? 2 : 4;
  if (length * isa::bits_of(type) > max_vector_bits) refuse(word, "a vector holds at most 128 bits");
  return length;
}

Space read_space(ModuleContext& context, const syntax::Declaration& declaration) {
  const Space space = isa::space_named(declaration.space.substr(1)).value();
  if (space == Space::tex) context.require_before(declaration.space, "the .tex space", 15);
  if (declaration.bank) {
    if (space != Space::constant) refuse(declaration.bank->text, "only .const has banks");
    context.require_before(declaration.bank->text, "the choice of a constant bank", 22);
  }
  return space;
}

std::uint32_t read_alignment(const syntax::Integer& alignment) {
  if (!std::has_single_bit(alignment.value)) refuse(alignment.text, "an alignment must be a power of two");
  return narrow(alignment);
}

void read_attributes(ModuleContext& context, const syntax::Declaration& declaration, isa::Variable& variable) {
  for (const Text attribute : declaration.attributes) {
    if (variable.space != Space::global) refuse(attribute, fmt::format("'{}' is for .global variables", attribute));
    variable.managed = variable.managed || attribute == ".managed";
    context.require(attribute, fmt::format("'{}'", attribute), attribute == ".managed" ? Since{40, 30} : Since{80, 90});
  }
}

void read_shape(const syntax::Declarator& declarator, isa::Variable& variable) {
  variable.size = std::uint64_t{isa::bytes_of(variable.type)} * variable.vector;
  for (const syntax::Integer& dimension : declarator.dimensions) {
    if (dimension.value == 0 && !variable.dimensions.empty()) {
      refuse(dimension.text, "only an array's first dimension may be left open");
    }
    variable.dimensions.push_back(dimension.value);
  }
  const auto* list =
      declarator.initializer ? std::get_if<syntax::Initializer::List>(&declarator.initializer->value) : nullptr;
  if (is_unsized(variable) && list != nullptr) variable.dimensions.front() = list->size();

  // From the innermost, so that the rows of `x[][n]` are bounded too.
  for (const std::uint64_t length : std::views::reverse(variable.dimensions)) {
    if (length > limits::variable_bytes / variable.size) {
      refuse(declarator.name, fmt::format("'{}' is larger than the address space of 2^48 bytes", variable.name));
    }
    variable.size *= length;
  }
}

void check_place_at_module_scope(const ModuleContext& context, const syntax::Declaration& declaration, Space space) {
  // Before PTX 3.0 had a calling convention, threads' own variables could stand here.
  const bool is_old_local = space == Space::local && context.module.header.version < 30;
  if (space == Space::reg || space == Space::param || (space == Space::local && !is_old_local)) {
    refuse(declaration.space, fmt::format("a {} variable cannot be declared outside a function", declaration.space),
           "move it into the body of the function that uses it");
  }
}

void check_place(ModuleContext& context, const syntax::Declaration& declaration, const isa::Variable& variable) {
  if (!context.function_index) {
    check_place_at_module_scope(context, declaration, variable.space);
  } else if (variable.linkage != Linkage::internal) {
    refuse(declaration.linkage, fmt::format("a variable in a function cannot be {}", declaration.linkage),
           "declare it before the function");
  }
  if (variable.linkage == Linkage::common && variable.space != Space::global) {
    refuse(declaration.linkage, "'.common' is for .global variables");
  }
  if (variable.linkage == Linkage::common && isa::kind_of(variable.type) == isa::TypeKind::opaque) {
    refuse(declaration.linkage, fmt::format("a {} cannot be .common", declaration.type));
  }
  if (isa::kind_of(variable.type) == isa::TypeKind::opaque &&
      (context.function_index || variable.space != Space::global)) {
    refuse(declaration.type,
           fmt::format("a {} is a .global at module scope, or a kernel's parameter", declaration.type));
  }
}

bool have_same_type(const isa::Variable& a, const isa::Variable& b) {
  if (a.type != b.type || a.vector != b.vector || a.dimensions.size() != b.dimensions.size()) return false;
  const std::ptrdiff_t open = is_unsized(a) || is_unsized(b) ? 1 : 0;
  return std::equal(a.dimensions.begin() + open, a.dimensions.end(), b.dimensions.begin() + open);
}

/// One of two declarations of a variable has to be `.extern`. The other is the one that counts.
void redeclare(ModuleContext& context, const Symbol& symbol, isa::Variable variable, Text name) {
  if (symbol.kind != isa::Operand::Kind::variable) context.scopes.refuse_duplicate(name, symbol.declared_at);
  isa::Variable& earlier = context.module.variables[symbol.index];
  if (earlier.linkage != Linkage::external && variable.linkage != Linkage::external) {
    context.scopes.refuse_duplicate(name, symbol.declared_at);
  }
  if (!have_same_type(earlier, variable)) {
    refuse(name, fmt::format("'{}' has another type on line {}", name, earlier.position.line));
  }
  if (variable.linkage == Linkage::internal) {
    refuse(name, fmt::format("'{}' is declared .extern on line {}", name, earlier.position.line),
           "make this definition .visible");
  }
  if (variable.linkage != Linkage::external) earlier = std::move(variable);
}

/// Until PTX 1.4, a kernel declared its parameters in its body.
bool is_old_kernel_parameter(ModuleContext& context, const isa::Variable& variable) {
  return variable.space == Space::param && context.module.header.version < 14 && context.function().is_kernel;
}

void declare_variable(ModuleContext& context, const syntax::Declaration& declaration,
                      const syntax::Declarator& declarator) {
  isa::Variable variable = describe_variable(context, declaration, declarator);
  variable.owner = context.function_index;
  check_place(context, declaration, variable);
  const bool is_parameter = is_old_kernel_parameter(context, variable);
  if (!is_parameter) check_argument_alignment(variable, declarator.name);
  if (is_unsized(variable) && variable.linkage != Linkage::external) {
    refuse(declarator.name, fmt::format("the array '{}' has no length", variable.name),
           variable.space == Space::shared ? "dynamic shared memory is declared '.extern .shared', before the kernel"
                                           : "give it one, or an initialiser");
  }
  if (declarator.count) {
    context.scopes.declare_range(declarator.name, narrow(*declarator.count), std::move(variable));
    return;
  }
  if (declarator.initializer) initialize(context, variable, *declarator.initializer);

  if (const auto earlier = context.scopes.find_in_innermost(declarator.name)) {
    redeclare(context, *earlier, std::move(variable), declarator.name);
    return;
  }
  const Symbol symbol = add_to_module(context.module, std::move(variable), declarator.name);
  context.scopes.declare(symbol);
  if (!is_parameter) return;
  context.function().parameters.push_back({.kind = symbol.kind, .index = symbol.index});
  context.end_of_parameters = symbol.index + 1;
}

}  // namespace

Linkage read_linkage(ModuleContext& context, Text word) {
  if (word == ".weak") {
    context.require(word, "'.weak'", {31});
    return Linkage::weak;
  }
  if (word == ".common") {
    context.require(word, "'.common'", {50, 20});
    return Linkage::common;
  }
  if (word == ".extern") return Linkage::external;
  return word == ".visible" ? Linkage::visible : Linkage::internal;
}

isa::Variable describe_variable(ModuleContext& context, const syntax::Declaration& declaration,
                                const syntax::Declarator& declarator) {
  isa::Variable variable{.name = std::string(declarator.name),
                         .space = read_space(context, declaration),
                         .type = read_type(context, declaration.type),
                         .linkage = read_linkage(context, declaration.linkage),
                         .position = context.source.position_of(declarator.name)};
  if (variable.space == Space::tex) {  // What PTX 1.5 renamed.
    variable.space = Space::global;
    variable.type = Type::texref;
  }
  variable.vector = read_vector(declaration.vector, variable.type);
  if (variable.type == Type::pred && variable.space != Space::reg) {
    refuse(declaration.type, "a predicate can only be a register");
  }
  if (variable.space == Space::reg && !declarator.dimensions.empty()) {
    refuse(declarator.name, "there are no arrays of registers",
           fmt::format("'{0}<N>' declares the registers {0}0, {0}1 and so on", declarator.name));
  }
  if (variable.space == Space::param && declarator.dimensions.empty() &&
      (variable.vector > 1 || variable.type == Type::f16x2)) {
    refuse(declaration.type, "a .param cannot be a vector or a packed type", "use an array of .b8 with .align");
  }

  // As in ptxas, `.align` can only raise the alignment.
  variable.alignment = isa::bytes_of(variable.type) * variable.vector;
  for (const syntax::Integer& alignment : declaration.alignments) {
    variable.alignment = std::max(variable.alignment, read_alignment(alignment));
  }
  if (declaration.pointee_alignment) read_alignment(*declaration.pointee_alignment);
  read_attributes(context, declaration, variable);
  read_shape(declarator, variable);
  return variable;
}

bool is_unsized(const isa::Variable& variable) { return !variable.dimensions.empty() && variable.dimensions[0] == 0; }

void check_argument_alignment(const isa::Variable& variable, Text name) {
  if (variable.space != Space::param || variable.alignment <= max_argument_alignment) return;
  refuse(name, fmt::format("a .param of a call is aligned to at most {} bytes", max_argument_alignment));
}

void declare_variables(ModuleContext& context, const syntax::Declaration& declaration) {
  for (const syntax::Declarator& declarator : declaration.declarators) {
    declare_variable(context, declaration, declarator);
  }
}

}  // namespace warpemu::frontend
