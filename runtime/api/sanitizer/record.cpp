#include "runtime/api/sanitizer/record.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "frontend/frontend.hpp"
#include "runtime/api/messages.hpp"

namespace warpemu::internal {
namespace {

using emulator::SourcePlace;

constexpr std::size_t most_frames = 16;

Record::Event event_of(const emulator::Evidence& evidence) {
  Record::Event event{evidence.what, evidence.kernel != nullptr ? emulator::demangle(evidence.kernel->name) : "",
                      evidence.thread};
  for (const emulator::Site& site : std::span(evidence.stack).first(std::min(evidence.stack.size(), most_frames))) {
    const isa::Instruction* instruction = site.instruction;
    event.stack.push_back(
        {emulator::demangle(site.function->name), site.function->unit,
         instruction != nullptr ? instruction->position : site.function->position,
         instruction != nullptr ? frontend::print_instruction(*evidence.module, *site.function, *instruction) : "",
         emulator::source_places(*evidence.module, site)});
  }
  for (const SourcePlace& place : evidence.host_stack) event.stack.push_back({.source = {place}});
  return event;
}

std::string heading_of(const Record::Event& event) {
  const SourcePlace place = main_place(event);
  return place.file.empty() ? "warpemu" : label(place);
}

std::string render(const Record::Event& event) {
  std::string text = event.what;
  if (event.thread)
    text += fmt::format(" by block {}, thread {}", emulator::label_point(event.thread->block),
                        emulator::label_point(event.thread->thread));
  if (!event.kernel.empty()) text += fmt::format(" of kernel '{}'", event.kernel);
  text += '\n';
  for (const Record::Frame& frame : event.stack) {
    const bool is_first = &frame == &event.stack.front();
    if (is_first && !frame.ptx_file.empty()) {
      text += fmt::format("    {}:{}: {}\n", frame.ptx_file, frame.ptx.line, frame.instruction);
    } else if (!frame.ptx_file.empty()) {
      text += fmt::format("    in '{}', called at {}:{}\n", (&frame)[-1].function, frame.ptx_file, frame.ptx.line);
    }
    const char* lead = is_first || !frame.ptx_file.empty() ? "at" : "called at";
    for (const SourcePlace& place : frame.source) {
      text += fmt::format("    {} {}\n", std::exchange(lead, "inlined at"), label(place));
    }
  }
  return text;
}

}  // namespace

Record record_of(const emulator::Finding& finding) {
  Record record{finding.kind, finding.message, finding.variable, finding.count};
  for (const emulator::Evidence& evidence : finding.evidence) record.events.push_back(event_of(evidence));
  if (record.events.empty()) record.events.emplace_back();
  return record;
}

SourcePlace main_place(const Record::Event& event) {
  for (const Record::Frame& frame : event.stack) {
    if (const auto found = std::ranges::find_if(frame.source, emulator::is_users); found != frame.source.end())
      return *found;
  }
  if (event.stack.empty()) return {};
  const Record::Frame& frame = event.stack.front();
  return frame.source.empty() ? SourcePlace{frame.ptx_file, frame.ptx.line} : frame.source.back();
}

std::string label(const SourcePlace& place) {
  return place.line != 0 ? fmt::format("{}:{}", place.file, place.line) : place.file;
}

std::string render(const Record& record) {
  std::string text =
      fmt::format("{}: error: {} [{}]\n", heading_of(record.events.front()), record.message, record.kind->name);
  for (const Record::Event& event : record.events) {
    if (!event.what.empty()) text += "  " + render(event);
  }
  return text + fmt::format("  help: {}\n", record.kind->cure);
}

std::string summarise(std::span<const Record> records) {
  std::string text = fmt::format("warpemu: the sanitizer has {}:\n", counted(records.size(), "finding"));
  for (const Record& record : records) {
    text += fmt::format("  {}: {}{}, {}\n", heading_of(record.events.front()), record.kind->name,
                        record.variable.empty() ? "" : fmt::format(" on '{}'", record.variable),
                        record.count == 1 ? "once" : counted(record.count, "time"));
  }
  return text;
}

}  // namespace warpemu::internal
