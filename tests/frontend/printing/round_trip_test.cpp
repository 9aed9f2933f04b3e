// A printed module loads again as the same module, and ptxas accepts it.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "tests/frontend/loading.hpp"
#include "tests/frontend/ptxas.hpp"

namespace warpemu::frontend::testing {
namespace {

namespace fs = std::filesystem;

template <class Visit>
void for_each_module(const char* folder, Visit visit) {
  std::size_t count = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(fs::path(WARPEMU_SOURCE_DIR) / folder)) {
    if (entry.path().extension() != ".ptx") continue;
    INFO(entry.path().string());
    std::ostringstream text;
    text << std::ifstream(entry.path()).rdbuf();
    visit(load(text.str()));
    ++count;
  }
  CHECK(count > 0);
}

/// What an operand means, without the printer's help and without the names that printing may change.
std::string meaning_of(const isa::Module& module, const isa::Function& function, const isa::Operand& operand) {
  using Kind = isa::Operand::Kind;
  std::ostringstream text;
  text << int(operand.kind) << ' ' << name_of(operand.type) << ' ' << operand.value << operand.negated
       << operand.selector.data();
  if (operand.kind == Kind::reg || operand.kind == Kind::special) text << '#' << operand.index;
  if (operand.kind == Kind::label) text << '@' << function.labels[operand.index].instruction;
  if (operand.kind == Kind::function) text << module.functions[operand.index].name;
  if (operand.kind == Kind::variable) {
    const isa::Variable& variable = module.variables[operand.index];
    text << name_of(variable.space) << variable.size << '/' << variable.alignment
         << (variable.owner ? "" : variable.name);
  }
  for (const isa::Operand& element : operand.elements) text << '(' << meaning_of(module, function, element) << ')';
  return text.str();
}

/// By the name of each function and of each variable at module scope.
std::map<std::string, std::string> meaning_of(const isa::Module& module) {
  std::map<std::string, std::string> meanings;
  for (const isa::Function& function : module.functions) {
    std::ostringstream text;
    text << int(function.linkage) << function.is_kernel;
    for (const isa::Operand& parameter : function.parameters) text << meaning_of(module, function, parameter);
    for (const isa::Instruction& instruction : function.body) {
      text << '\n' << instruction.form->syntax << instruction.source.line;
      if (instruction.guard) text << '@' << instruction.guard->negated << instruction.guard->predicate;
      for (const std::string_view word : instruction.modifiers.words) text << '.' << word;
      for (const isa::Operand& operand : instruction.operands) text << ", " << meaning_of(module, function, operand);
    }
    meanings[function.name] = text.str();
  }
  for (const isa::Variable& variable : module.variables) {
    if (variable.owner) continue;
    std::string& text = meanings[variable.name];
    text.assign(variable.initial_bytes.begin(), variable.initial_bytes.end());
    for (const isa::Relocation& relocation : variable.relocations) {
      text += std::to_string(relocation.offset) + (relocation.generic ? "g" : "") + std::to_string(relocation.shift) +
              meaning_of(module, {}, relocation.target);
    }
  }
  return meanings;
}

TEST_CASE("every module in the project means the same after printing") {
  for (const char* folder : {"tests/conformance/syntax/accept", "tests/bench", "samples"}) {
    for_each_module(folder, [](const isa::Module& module) {
      const auto printed = meaning_of(load(print_module(module)));
      const auto original = meaning_of(module);
      CHECK(printed.size() == original.size());
      for (const auto& [name, meaning] : original) CHECK(printed.at(name) == meaning);
    });
  }
}

TEST_CASE("ptxas accepts the printed syntax corpus") {
  if (!has_ptxas()) return;
  for_each_module("tests/conformance/syntax/accept", [](const isa::Module& module) {
    const std::string text = print_module(module);
    CHECK(assemble(text, text.find(".extern") == std::string::npos ? "-O0 -arch=sm_90a" : "-O0 -arch=sm_90a -c") == "");
  });
}

TEST_CASE("blocks become one, and only what is named before its body is declared") {
  CHECK(
      print_module(load(".version 7.0 .target sm_75 .func f(); .global .u32 x = 5;"
                        ".entry k() .maxntid 64 { .reg .f32 x; { .reg .b32 x; L: bra L; } L: mov.f32 x, 1.0; call f; }"
                        ".func f() {} .global .u64 p = f;")) == R"(.version 7.0
.target sm_75
.address_size 64

.func f();
.global .u32 x = 5;
.global .u64 p = f;

.func f()
{
}

.entry k()
.maxntid 64, 1, 1
{
    .reg .f32 x$1;
    .reg .b32 x$2;
L:
    bra L;
L$3:
    mov.f32 x$1, 0f3F800000;
    call f;
}
)");
}

}  // namespace
}  // namespace warpemu::frontend::testing
