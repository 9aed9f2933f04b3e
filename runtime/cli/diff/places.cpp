#include "runtime/cli/diff/places.hpp"

#include <fmt/core.h>

#include "emulator/observers/labels.hpp"
#include "frontend/frontend.hpp"
#include "runtime/cli/error.hpp"

namespace warpemu::cli {

std::string label_thread(const emulator::ThreadId& thread) {
  return fmt::format("block {}, thread {}", emulator::label_point(thread.block), emulator::label_point(thread.thread));
}

std::string label_site(const isa::Module& module, const emulator::Site& site) {
  const isa::Position& position = site.instruction->position;
  const std::string place = fmt::format("{}:{}:{}", site.function->unit, position.line, position.column);
  const std::vector<emulator::SourcePlace> sources = emulator::source_places(module, site);
  return sources.empty() ? place : fmt::format("{} ({}:{})", place, sources.front().file, sources.front().line);
}

std::string instruction_at(const isa::Module& module, const emulator::Site& site) {
  return frontend::print_instruction(module, *site.function, *site.instruction);
}

std::string label_value(Type type, Bits bits) {
  if (type == Type::pred) return bits != 0 ? "true" : "false";
  const std::string hex = fmt::format("{:#0{}x}", bits, 2 + (2 * isa::bytes_of(type)));
  if (!find_element_type(isa::name_of(type))) return hex;
  const bool is_plain = isa::kind_of(type) == isa::TypeKind::bits;
  return fmt::format("{} ({})", is_plain ? std::to_string(bits) : format_element(type, bits), hex);
}

}  // namespace warpemu::cli
