#include "runtime/debugger/terminal/line_editor.hpp"

#include <algorithm>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include <dlfcn.h>
#include <fmt/core.h>
#include <histedit.h>

#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/file.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::debugger {
namespace {

namespace fs = std::filesystem;
namespace console = cli::console;

constexpr int history_lines = 1000;
constexpr std::size_t most_choices_shown = 200;
constexpr std::string_view word_breaks = " \t([,+-*/<>=!&|^~@";

struct Libedit {
  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(::dlsym(handle, name));
  }

  void* handle;
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared.
#define WARPEMU_FUNCTION(name) decltype(&::name) name = find<decltype(::name)>(#name)
  WARPEMU_FUNCTION(el_init);
  WARPEMU_FUNCTION(el_end);
  WARPEMU_FUNCTION(el_set);
  WARPEMU_FUNCTION(el_source);
  WARPEMU_FUNCTION(el_resize);
  WARPEMU_FUNCTION(el_gets);
  WARPEMU_FUNCTION(el_line);
  WARPEMU_FUNCTION(el_insertstr);
  WARPEMU_FUNCTION(history_init);
  WARPEMU_FUNCTION(history_end);
  WARPEMU_FUNCTION(history);
#undef WARPEMU_FUNCTION
};

/// Empty when the user has no home.
fs::path history_file() {
  for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", "warpemu"), std::pair("HOME", ".cache/warpemu")}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder == '/') return fs::path(folder) / below / "debug-history";
  }
  return {};
}

std::string lay_out(const std::vector<std::string>& choices) {
  const std::size_t count = std::min(choices.size(), most_choices_shown);
  const std::size_t width = std::ranges::max(choices, {}, &std::string::size).size() + 2;
  const std::size_t columns = std::max<std::size_t>(console::output_columns() / width, 1);
  std::string text = "\n";
  for (std::size_t i = 0; i < count; ++i) {
    text += (i + 1) % columns == 0 || i + 1 == count ? choices[i] + '\n' : fmt::format("{:{}}", choices[i], width);
  }
  return count < choices.size() ? fmt::format("{}and {} more\n", text, choices.size() - count) : text;
}

/// libedit's own handling of signals passes them on to the whole process group, so here Ctrl-C and Ctrl-Z are keys.
class Editor final : public LineEditor {
 public:
  Editor(void* library, std::string prompt, Completer completer)
      : libedit_{library}, prompt_(std::move(prompt)), completer_(std::move(completer)) {
    current = this;
    libedit_.history(history_, &event_, H_SETSIZE, history_lines);
    libedit_.history(history_, &event_, H_SETUNIQUE, 1);
    libedit_.history(history_, &event_, H_LOAD, history_file_.c_str());
    libedit_.el_set(line_, EL_HIST, libedit_.history, history_);
    libedit_.el_set(line_, EL_EDITOR, "emacs");
    libedit_.el_set(line_, EL_PROMPT, +[](EditLine*) { return current->prompt_.data(); });
    libedit_.el_set(line_, EL_SETTY, "-d", "-isig", nullptr);
    libedit_.el_set(line_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    libedit_.el_set(line_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    libedit_.el_set(line_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    libedit_.el_source(line_, nullptr);
    bind<&Editor::complete>("^I", "complete");
    bind<&Editor::cancel>("^C", "cancel");
    bind<&Editor::suspend>("^Z", "suspend");
  }

  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;

  ~Editor() override {
    save_history();
    libedit_.history_end(history_);
    libedit_.el_end(line_);
  }

  std::optional<std::string> read_line() override {
    for (;;) {
      libedit_.el_resize(line_);
      // Otherwise a key that comes right after the prompt would find the terminal in its usual mode.
      libedit_.el_set(line_, EL_PREP_TERM, 1);
      int length = 0;
      const char* text = libedit_.el_gets(line_, &length);
      if (std::exchange(is_cancelled_, false)) continue;
      if (text == nullptr) return std::nullopt;
      const std::string line(cli::trim(text));
      if (!line.empty()) libedit_.history(history_, &event_, H_ENTER, line.c_str());
      return line;
    }
  }

 private:
  /// libedit empties a file before it writes, and does not notice a full disk.
  void save_history() noexcept {
    try {
      const cli::File text = cli::File::scratch(history_file_, 0);
      if (libedit_.history(history_, &event_, H_SAVE, text.descriptor().path().c_str()) < 0) return;
      fs::create_directories(history_file_.parent_path());
      cli::write_file(history_file_, text.read_some(0, text.size()));
    } catch (const std::exception&) {
      // The older history stays.
    }
  }

  template <unsigned char (Editor::*action)()>
  void bind(const char* key, const char* name) {
    libedit_.el_set(line_, EL_ADDFN, name, name, +[](EditLine*, int) { return (current->*action)(); });
    libedit_.el_set(line_, EL_BIND, key, name, nullptr);
  }

  static void show(std::string_view text) {
    console::print(text);
    console::flush();
  }

  unsigned char complete() {
    const LineInfo* info = libedit_.el_line(line_);
    const std::string_view typed(info->buffer, info->cursor);
    const std::string_view start =
        typed.substr(0, typed.find_last_of(typed.find(' ') == typed.npos ? " " : word_breaks) + 1);
    const std::string_view word = typed.substr(start.size());
    std::vector<std::string> choices = completer_(start);
    std::erase_if(choices, [&](const std::string& choice) { return !choice.starts_with(word); });
    std::ranges::sort(choices);
    choices.erase(std::unique(choices.begin(), choices.end()), choices.end());
    if (choices.empty()) return CC_ERROR;

    const std::string common(choices.front().begin(), std::ranges::mismatch(choices.front(), choices.back()).in1);
    const std::string rest = common.substr(word.size()) + (choices.size() == 1 && !common.ends_with(':') ? " " : "");
    if (!rest.empty()) return libedit_.el_insertstr(line_, rest.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
    show(lay_out(choices));
    return CC_REDISPLAY;
  }

  unsigned char cancel() {
    show("^C\n");
    is_cancelled_ = true;
    return CC_EOF;
  }

  unsigned char suspend() {
    libedit_.el_set(line_, EL_PREP_TERM, 0);
    std::raise(SIGTSTP);
    libedit_.el_set(line_, EL_PREP_TERM, 1);
    return CC_REDISPLAY;
  }

  /// A process has one terminal, and libedit's callbacks carry no data.
  static inline Editor* current = nullptr;

  Libedit libedit_;
  std::string prompt_;
  Completer completer_;
  fs::path history_file_ = history_file();
  EditLine* line_ = libedit_.el_init("warpemu", stdin, stdout, stderr);
  History* history_ = libedit_.history_init();
  HistEvent event_{};
  bool is_cancelled_ = false;
};

}  // namespace

std::unique_ptr<LineEditor> LineEditor::open(std::string prompt, Completer completer) {
  // Debian's name for it, and then everybody else's.
  for (const char* name : {"libedit.so.2", "libedit.so.0"}) {
    void* library = ::dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) continue;
    std::setlocale(LC_CTYPE, "");
    return std::make_unique<Editor>(library, std::move(prompt), std::move(completer));
  }
  return nullptr;
}

}  // namespace warpemu::debugger
