// A finding in the words and numbers that users see, and its forms.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emulator/observers/sanitizer/finding.hpp"

namespace warpemu::internal {

struct Record {
  /// A place in a function, or on the host, which has only `source`.
  struct Frame {
    std::string function;
    std::string ptx_file;
    isa::Position ptx;
    std::string instruction;
    /// Innermost first, where code was inlined.
    std::vector<emulator::SourcePlace> source;
  };

  struct Event {
    std::string what;
    std::string kernel;
    std::optional<emulator::ThreadId> thread;
    std::vector<Frame> stack;
  };

  const emulator::FindingKind* kind;
  std::string message;
  std::string variable;
  std::uint64_t count;
  std::vector<Event> events;
};

[[nodiscard]] Record record_of(const emulator::Finding& finding);

/// The line that the user wrote: the innermost outside the toolkit's and the system's headers, or else the PTX line.
/// Its file is empty when the event has no place.
[[nodiscard]] emulator::SourcePlace main_place(const Record::Event& event);
/// `file.cu:12`
[[nodiscard]] std::string label(const emulator::SourcePlace& place);

/// These two give whole lines.
[[nodiscard]] std::string render(const Record& record);
[[nodiscard]] std::string summarise(std::span<const Record> records);

/// These two give one line without its end: an element of `findings`, and one of SARIF's `results`.
[[nodiscard]] std::string to_json(const Record& record);
[[nodiscard]] std::string to_sarif(const Record& record);

}  // namespace warpemu::internal
