#define TOML_IMPLEMENTATION
#include "runtime/api/toml.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

namespace warpemu::internal {
namespace {

// toml++ recurses once for each level, and searches lists of the tables that dots and [[headers]] have made.
constexpr unsigned deepest = 100;
constexpr unsigned most_dots_in_key = 32;
constexpr unsigned most_dots_in_all_keys = 100'000;
constexpr std::size_t most_lists_of_tables = 100;

/// The last character of the string that starts at `start`, or of the text.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char mark = text[start];
  const std::string quotes(text.substr(start).starts_with(std::string(3, mark)) ? 3 : 1, mark);
  std::size_t at = start + quotes.size();
  while (at < text.size() && !text.substr(at).starts_with(quotes)) at += mark == '"' && text[at] == '\\' ? 2 : 1;
  // A long string may end in quotes of its own.
  return std::min(quotes.size() == 1 ? at + 1 : text.find_first_not_of(mark, at), text.size()) - 1;
}

/// Follows just enough of the syntax to tell keys from values.
class LimitCheck {
 public:
  explicit LimitCheck(std::string_view text) : text_(text) {}

  void run() {
    for (; at_ < text_.size(); ++at_) {
      switch (text_[at_]) {
        case '"':
        case '\'': at_ = end_of_string(text_, at_); break;
        case '#': at_ = std::min(text_.find('\n', at_), text_.size()) - 1; break;
        case '[':
        case '{': open(); break;
        case ']':
        case '}': close(); break;
        case '.': add_dot(); break;
        case '=': end_key(); break;
        case ',': dots_ = 0; break;
        case '\n':
          dots_ = 0;
          in_value_ = in_value_ && depth_ > 0;
          break;
        default: break;
      }
    }
  }

 private:
  [[noreturn]] void fail(const std::string& message) const {
    const auto line = static_cast<toml::source_index>(1 + std::ranges::count(text_.substr(0, at_), '\n'));
    throw toml::parse_error(message.c_str(), toml::source_position{line, 1});
  }

  void open() {
    if (++depth_ > deepest) fail(fmt::format("lists and tables nest more than {} deep", deepest));
    header_start_ = at_;
  }

  void close() {
    if (!in_value_) {
      count_dots();
      if (depth_ == 2) lists_.insert(text_.substr(header_start_, at_ - header_start_));
      if (lists_.size() > most_lists_of_tables) {
        fail(fmt::format("there are more than {} different [[headers]]", most_lists_of_tables));
      }
    }
    if (depth_ > 0) --depth_;
  }

  void add_dot() {
    if (++dots_ > most_dots_in_key) fail(fmt::format("this key has too many parts: over {} dots", most_dots_in_key));
  }

  void end_key() {
    count_dots();
    in_value_ = true;
  }

  void count_dots() {
    dots_in_keys_ += std::exchange(dots_, 0);
    if (dots_in_keys_ > most_dots_in_all_keys) {
      fail(fmt::format("the keys have more than {} dots in all", most_dots_in_all_keys));
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  unsigned depth_ = 0;
  bool in_value_ = false;
  unsigned dots_ = 0;
  unsigned dots_in_keys_ = 0;
  std::size_t header_start_ = 0;
  std::set<std::string_view> lists_;
};

}  // namespace

toml::table parse_toml(std::string_view text) {
  LimitCheck(text).run();
  return toml::parse(text);
}

std::string explain(const toml::parse_error& error) {
  std::string message(error.description());
  const std::size_t colon = message.find(": ");
  if (message.starts_with("Error while parsing") && colon != std::string::npos) message.erase(0, colon + 2);
  if (message.find("escape sequence") != std::string::npos) message += "; write paths with / or in 'single quotes'";
  return message;
}

}  // namespace warpemu::internal
