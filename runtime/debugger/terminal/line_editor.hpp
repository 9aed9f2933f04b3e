// Typing commands at a terminal, with editing, history and completion.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpemu::debugger {

class LineEditor {
 public:
  /// All the words that can follow a line's start, which ends where a word begins.
  using Completer = std::function<std::vector<std::string>(std::string_view start)>;

  /// Null where libedit is not installed. It is loaded only now, so that no other command waits for it.
  [[nodiscard]] static std::unique_ptr<LineEditor> open(std::string prompt, Completer completer);
  virtual ~LineEditor() = default;

  /// Empty at the end of the input. Ctrl-C drops what has been typed.
  [[nodiscard]] virtual std::optional<std::string> read_line() = 0;
};

}  // namespace warpemu::debugger
