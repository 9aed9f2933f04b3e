#include "runtime/cli/error.hpp"

#include <algorithm>

#include "frontend/diagnostic.hpp"
#include "frontend/source/decoding.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

std::string excerpt_at(std::string_view text, isa::Position position) {
  for (std::uint32_t line = 1; line < position.line; ++line) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  text = text.substr(0, text.find('\n'));
  // Columns count characters.
  std::size_t offset = 0;
  for (std::uint32_t column = 1; column < position.column && offset < text.size(); ++column) {
    ++offset;
    while (offset < text.size() && frontend::continues_character(text[offset])) ++offset;
  }
  return frontend::excerpt_of(text, offset);
}

}  // namespace

void Origin::fail(std::string_view message) const {
  if (file_ == nullptr) refuse("{}{}{}", option_, option_.empty() ? "" : ": ", message);
  const isa::Position position{std::max(position_.line, 1U), std::max(position_.column, 1U)};
  const std::size_t first_line_end = std::min(message.find('\n'), message.size());
  throw LocatedError(frontend::render({.file = file_->name,
                                       .position = position,
                                       .message = std::string(message.substr(0, first_line_end)),
                                       .suggestion = std::string(trim(message.substr(first_line_end))),
                                       .excerpt = excerpt_at(file_->text, position)}));
}

}  // namespace warpemu::cli
