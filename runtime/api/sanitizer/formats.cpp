// A finding as JSON and as SARIF.
#include <string_view>

#include <fmt/core.h>

#include "runtime/api/json_text.hpp"
#include "runtime/api/sanitizer/record.hpp"

namespace warpemu::internal {
namespace {

using emulator::json_string;
using emulator::SourcePlace;

std::string string_or_null(const std::string& text) { return text.empty() ? "null" : json_string(text); }

std::string json_of_frame(const Record::Frame& frame) {
  return fmt::format(R"({{"function":{},"ptx":{},"instruction":{},"source":{}}})", string_or_null(frame.function),
                     json_of_place({frame.ptx_file, frame.ptx.line}), string_or_null(frame.instruction),
                     json_array(frame.source, json_of_place));
}

std::string json_of_event(const Record::Event& event) {
  return fmt::format(R"({{"what":{},"place":{},"kernel":{},"block":{},"thread":{},"stack":{}}})",
                     json_string(event.what), json_of_place(main_place(event)), string_or_null(event.kernel),
                     event.thread ? json_of_point(event.thread->block) : "null",
                     event.thread ? json_of_point(event.thread->thread) : "null",
                     json_array(event.stack, json_of_frame));
}

std::string uri_of(std::string_view file) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
  std::string uri = file.starts_with('/') ? "file://" : "";
  for (const char c : file) {
    uri += plain.find(c) != std::string_view::npos ? std::string(1, c)
                                                   : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

std::string sarif_location(const Record::Event& event) {
  const SourcePlace place = main_place(event);
  std::string json = fmt::format(R"({{"message":{{"text":{}}})", json_string(event.what));
  if (!place.file.empty()) {
    json += fmt::format(R"(,"physicalLocation":{{"artifactLocation":{{"uri":"{}"}}{}}})", uri_of(place.file),
                        place.line != 0 ? fmt::format(R"(,"region":{{"startLine":{}}})", place.line) : "");
  }
  if (!event.kernel.empty()) {
    json += fmt::format(R"(,"logicalLocations":[{{"fullyQualifiedName":{},"kind":"function"}}])",
                        json_string(event.kernel));
  }
  return json + '}';
}

}  // namespace

std::string to_json(const Record& record) {
  return fmt::format(R"({{"check":"{}","kind":"{}","message":{},"variable":{},"count":{},"help":{},"events":{}}})",
                     record.kind->check, record.kind->name, json_string(record.message),
                     string_or_null(record.variable), record.count, json_string(record.kind->cure),
                     json_array(record.events, json_of_event));
}

std::string to_sarif(const Record& record) {
  const std::span events(record.events);
  return fmt::format(R"({{"ruleId":"{}","level":"error","message":{{"text":{}}},"occurrenceCount":{},)"
                     R"("locations":{},"relatedLocations":{}}})",
                     record.kind->name, json_string(fmt::format("{}. {}", record.message, record.kind->cure)),
                     record.count, json_array(events.first(1), sarif_location),
                     json_array(events.subspan(1), sarif_location));
}

}  // namespace warpemu::internal
