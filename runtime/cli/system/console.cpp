#include "runtime/cli/system/console.hpp"

#include <cerrno>
#include <mutex>
#include <string>
#include <system_error>
#include <tuple>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "runtime/cli/error.hpp"
#include "runtime/cli/system/file.hpp"

namespace warpemu::cli::console {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{64} << 10;
constexpr std::string_view erase_line = "\r\x1b[K";

std::mutex mutex;
std::string pending;
int output_error = 0;
bool status_shown = false;
/// A status line would overwrite a kernel's unfinished line.
bool line_is_open = false;

void write_error_stream(std::string_view text) {
  std::ignore = write_all(STDERR_FILENO, std::as_bytes(std::span(text)));
}

void clear_status() {
  if (std::exchange(status_shown, false)) write_error_stream(erase_line);
}

void write_pending() {
  if (pending.empty()) return;
  clear_status();
  line_is_open = output_is_terminal() && pending.back() != '\n';
  if (output_error == 0) output_error = write_all(STDOUT_FILENO, std::as_bytes(std::span(pending)));
  pending.clear();
}

}  // namespace

void reserve_streams() {
  // Each `open` takes the lowest free number. A program that this one becomes finds the stream closed again.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) std::ignore = ::open("/", O_PATH | O_CLOEXEC);
  }
}

void print(std::string_view text) {
  const std::scoped_lock lock(mutex);
  pending += text;
  if (pending.size() >= buffer_bytes) write_pending();
}

void flush() {
  const std::scoped_lock lock(mutex);
  write_pending();
}

bool output_failed() {
  const std::scoped_lock lock(mutex);
  return output_error != 0;
}

void finish() {
  const std::scoped_lock lock(mutex);
  write_pending();
  if (output_error != 0 && output_error != EPIPE) {
    refuse("cannot write to standard output: {}", std::generic_category().message(output_error));
  }
}

bool output_is_terminal() {
  static const bool is_terminal = ::isatty(STDOUT_FILENO) != 0;
  return is_terminal;
}

std::size_t output_columns() {
  winsize window{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col != 0 ? window.ws_col : 80;
}

void report(std::string_view text) {
  if (text.empty()) return;
  const std::scoped_lock lock(mutex);
  write_pending();
  clear_status();
  write_error_stream(fmt::format("{}{}", text, text.ends_with('\n') ? "" : "\n"));
}

void report_error(std::string_view message) { report(fmt::format("warpemu: error: {}", message)); }

void show_status(std::string_view line) {
  const std::scoped_lock lock(mutex);
  winsize window{};
  if (line.empty() || line_is_open || ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0) {
    clear_status();
    return;
  }
  // A line that wrapped could not be erased.
  if (window.ws_col > 0) line = line.substr(0, window.ws_col - 1U);
  write_error_stream(fmt::format("{}{}", erase_line, line));
  status_shown = true;
}

}  // namespace warpemu::cli::console
