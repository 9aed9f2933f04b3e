// Splitting delimited text into fields, as it streams by.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/cli/formats/encoding.hpp"

namespace warpemu::cli {

struct Field {
  /// Without quotes, brackets and the blanks around it. A very long one is cut short.
  std::string text;
  std::uint64_t line = 0;
  bool is_quoted = false;
  bool ends_row = false;
};

/// Lines may end in LF, CRLF or CR. A `# ` starts a comment.
class FieldReader {
 public:
  /// A space stands for any run of blanks. Nothing is read from `end` on.
  FieldReader(const Utf8Text& text, char separator, std::uint64_t end);

  /// Nothing at the end of the text. The field lasts until the next call.
  [[nodiscard]] const Field* next();

 private:
  [[nodiscard]] std::optional<char> peek(std::size_t ahead = 0);
  char take();
  [[nodiscard]] bool is_blank(char c) const;
  void skip_blanks_and_comment();
  void read_quoted();
  void keep(char c);

  File file_;
  char separator_;
  std::uint64_t offset_;
  std::uint64_t end_;
  std::string window_;
  std::size_t at_ = 0;
  std::uint64_t line_ = 1;
  Field field_{.ends_row = true};
};

}  // namespace warpemu::cli
