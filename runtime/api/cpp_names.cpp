#include "runtime/api/cpp_names.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "emulator/observers/labels.hpp"

namespace warpemu::internal {
namespace {

/// A kernel returns nothing, which only a template's signature says.
std::string_view without_result(std::string_view signature) {
  constexpr std::string_view result = "void ";
  return signature.substr(signature.starts_with(result) ? result.size() : 0);
}

std::string without_spaces(std::string_view text) {
  std::string packed(without_result(text));
  std::erase(packed, ' ');
  return packed;
}

/// Without the bracketed part at its end, if there is one.
std::string_view without_last(std::string_view text, char open, char close) {
  if (!text.ends_with(close)) return text;
  int depth = 0;
  for (std::size_t end = text.size(); end-- > 0;) {
    depth += text[end] == close ? 1 : text[end] == open ? -1 : 0;
    if (depth == 0) return text.substr(0, end);
  }
  return text;
}

/// In relocatable code, nvcc starts a static name with `__nv_static_`, a length, `_`, that many characters and `_`.
std::size_t static_prefix_length(std::string_view name) {
  constexpr std::string_view mark = "__nv_static_";
  if (!name.starts_with(mark)) return 0;
  std::uint32_t length = 0;
  const char* const end = std::from_chars(name.data() + mark.size(), name.data() + name.size(), length).ptr;
  return std::min(name.size(), static_cast<std::size_t>(end - name.data()) + length + 2);
}

}  // namespace

std::string cpp_signature(const std::string& name) {
  const std::string mangled = name.substr(static_prefix_length(name));
  const std::string plain = emulator::demangle(mangled);
  return plain != mangled ? plain : "";
}

std::string readable_name(const std::string& name) {
  const std::string signature = cpp_signature(name);
  return signature.empty() ? name : std::string(without_last(without_result(signature), '(', ')'));
}

bool answers_to(const std::string& signature, std::string_view wanted) {
  if (signature.empty()) return false;
  const std::string tail = "::" + without_spaces(wanted);
  const std::string whole = "::" + without_spaces(signature);
  const std::string_view instance = without_last(whole, '(', ')');
  return whole.ends_with(tail) || instance.ends_with(tail) || without_last(instance, '<', '>').ends_with(tail);
}

}  // namespace warpemu::internal
