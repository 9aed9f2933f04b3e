#include "runtime/debugger/terminal/shell.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include <unistd.h>

#include "frontend/source/decoding.hpp"
#include "runtime/debugger/terminal/line_editor.hpp"
#include "runtime/debugger/terminal/vocabulary.hpp"

namespace warpemu::debugger {
namespace {

namespace console = cli::console;

constexpr std::string_view prompt = "(warpemu) ";
constexpr std::size_t longest_line = 1 << 16;
constexpr std::size_t largest_script = 64 << 20;

/// Standard input without editing. A pipe is read a line at a time, since its writer may wait for each answer.
class Script {
 public:
  std::optional<std::string> read_line() {
    if (next_ == text_.size() && !read_more()) return std::nullopt;
    const std::size_t start = next_;
    next_ = std::min(text_.find('\n', start), text_.size() - 1) + 1;
    return text_.substr(start, next_ - start);
  }

 private:
  /// UTF-16 and UTF-32 have zeros in every line, and can be decoded only as a whole.
  bool read_more() {
    std::string bytes;
    bool is_wide = false;
    for (int c = 0; (c != '\n' || is_wide) && (c = std::getchar()) != EOF;) {
      bytes += static_cast<char>(c);
      is_wide |= c == 0 || bytes == "\xff\xfe";
      if (bytes.size() > (is_wide ? largest_script : longest_line))
        cli::refuse("standard input is no script: it has a line of over {} KiB", longest_line >> 10);
    }
    if (std::ferror(stdin) != 0) cli::refuse("cannot read standard input: {}", std::generic_category().message(errno));
    text_ = frontend::decode_text(bytes);
    next_ = 0;
    return !text_.empty();
  }

  std::string text_;
  std::size_t next_ = 0;
};

class Shell {
 public:
  Shell(const cli::Job& job, bool quiet) : terminal_(job, quiet) {
    if (!is_typed_ || !console::output_is_terminal()) return;
    editor_ =
        LineEditor::open(std::string(prompt), [this](std::string_view start) { return complete(terminal_, start); });
  }

  cli::Status run() {
    if (is_typed_) console::report("Stopped before the first instruction. 'help' lists the commands.");
    terminal_.jump([] { return Stop{}; });
    for (std::optional<std::string> line; !terminal_.has_quit && (line = read_line());) {
      ++line_number_;
      try {
        obey(cli::trim(*line));
      } catch (const Error& error) {
        complain(error.what());
      }
    }
    return terminal_.status;
  }

 private:
  std::optional<std::string> read_line() {
    if (is_typed_ && !editor_) console::print(prompt);
    console::flush();
    if (console::output_failed()) return std::nullopt;
    std::optional<std::string> line = editor_ ? editor_->read_line() : script_.read_line();
    if (is_typed_ && !line) say("");
    return line;
  }

  void obey(std::string_view line) {
    if (line.starts_with('#') || (line.empty() && !is_typed_)) return;
    const std::string command = line.empty() ? repeated_ : std::string(line);
    repeated_.clear();
    if (command.empty()) return;
    std::string_view arguments = command;
    const Verb& verb = take_verb(arguments);
    if (verb.takes == Verb::Takes::nothing && !arguments.empty()) cli::refuse("{} takes no arguments", verb.name);
    if (terminal_.obey([&] { verb.run(terminal_, arguments); }) && !is_typed_) {
      // The rest of a script would start from a moment that nobody chose.
      terminal_.has_quit = true;
      terminal_.status = std::max(terminal_.status, cli::Status::failure);
    }
    // A listing goes on, and does not start again.
    if (verb.repeats) repeated_ = verb.takes == Verb::Takes::location ? std::string(verb.name) : command;
  }

  /// A slip at the keyboard is no failure, but one in a script is.
  void complain(std::string_view message) {
    if (is_typed_) return console::report(fmt::format("error: {}", message));
    console::report(fmt::format("<stdin>:{}: error: {}", line_number_, message));
    terminal_.status = cli::Status::bad_input;
  }

  Terminal terminal_;
  bool is_typed_ = ::isatty(STDIN_FILENO) != 0;
  std::unique_ptr<LineEditor> editor_;
  Script script_;
  std::uint64_t line_number_ = 0;
  std::string repeated_;
};

}  // namespace

cli::Status debug(const cli::Job& job, bool quiet) { return Shell(job, quiet).run(); }

}  // namespace warpemu::debugger
