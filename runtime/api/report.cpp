#include "runtime/api/report.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "emulator/observers/labels.hpp"
#include "frontend/frontend.hpp"

namespace warpemu::internal {
namespace {

using emulator::Site;

constexpr std::size_t most_calls_shown = 8;

isa::Position position_of(const Site& site) {
  return site.instruction != nullptr ? site.instruction->position : site.function->position;
}

std::string place_of(const Site& site) {
  return fmt::format("{}:{}:{}", site.function->unit, position_of(site).line, position_of(site).column);
}

/// Null where `.loc` says nothing.
const std::string* source_file_of(const isa::Module& module, const Site& site) {
  if (site.instruction == nullptr || site.instruction->source.line == 0) return nullptr;
  const auto file = module.source_files.find(site.instruction->source.file);
  return file != module.source_files.end() ? &file->second : nullptr;
}

std::string source_of(const isa::Module& module, const Site& site) {
  const std::string* file = source_file_of(module, site);
  return file != nullptr ? fmt::format(" ({}:{})", *file, site.instruction->source.line) : "";
}

/// With what it stands for in C++, if it is mangled.
std::string name_of(const isa::Function& function) {
  const std::string plain = emulator::demangle(function.name);
  return plain != function.name ? fmt::format("'{}' [{}]", function.name, plain) : fmt::format("'{}'", function.name);
}

Dim3 to_dim3(const isa::Extent& point) { return {point[0], point[1], point[2]}; }

std::string render_stack(const emulator::Fault& fault) {
  const isa::Module& module = *fault.module;
  const Site& site = fault.stack.front();
  std::string text;
  if (site.instruction != nullptr)
    text += "\n    " + frontend::print_instruction(module, *site.function, *site.instruction);
  const char* lead = "at";
  for (const emulator::SourcePlace& place : emulator::source_places(module, site)) {
    text += fmt::format("\n  {} {}:{}", std::exchange(lead, "inlined at"), place.file, place.line);
  }
  const std::size_t calls = fault.stack.size() - 1;
  for (std::size_t i = 0; i < std::min(calls, most_calls_shown); ++i) {
    const Site& call = fault.stack[i + 1];
    text += fmt::format("\n  in {}, called at {}{}", name_of(*fault.stack[i].function), place_of(call),
                        source_of(module, call));
  }
  if (calls > most_calls_shown) text += fmt::format("\n  in {} more calls", calls - most_calls_shown);
  text += fmt::format("\n  in kernel {}", name_of(*fault.kernel));
  if (fault.thread)
    text += fmt::format(", block {}, thread {}", emulator::label_point(fault.thread->block),
                        emulator::label_point(fault.thread->thread));
  return text;
}

}  // namespace

std::string render(const emulator::Fault& fault, std::string_view severity) {
  const bool has_place = !fault.stack.empty();
  std::string text =
      fmt::format("{}: {}: {}", has_place ? place_of(fault.stack.front()) : "warpemu", severity, fault.message);
  if (has_place) text += render_stack(fault);
  for (const emulator::Note& note : fault.notes) {
    text += note.module
                ? fmt::format("\n{}: note: {}{}", place_of(note.site), note.text, source_of(*note.module, note.site))
                : fmt::format("\nnote: {}", note.text);
  }
  return text;
}

KernelFault publish(const emulator::Fault& fault) {
  static_assert(static_cast<int>(Fault::Kind::uncorrectable_ecc) ==
                static_cast<int>(emulator::FaultKind::uncorrectable_ecc));
  Fault facts{.kind = static_cast<Fault::Kind>(fault.kind)};
  if (fault.thread) {
    facts.block = to_dim3(fault.thread->block);
    facts.thread = to_dim3(fault.thread->thread);
  }
  if (!fault.stack.empty()) {
    const Site& site = fault.stack.front();
    facts.kernel = fault.kernel->name;
    facts.ptx_line = position_of(site).line;
    if (const std::string* file = source_file_of(*fault.module, site)) {
      facts.source_file = *file;
      facts.source_line = site.instruction->source.line;
    }
  }
  return {render(fault, "error"), std::move(facts)};
}

}  // namespace warpemu::internal
