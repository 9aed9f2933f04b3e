// Loads the text of a test, and gives the outcome in forms that are easy to compare.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include <doctest/doctest.h>

#include "frontend/frontend.hpp"

namespace warpemu::frontend::testing {

inline LoadResult try_load(std::string_view text, std::string name = "test.ptx") {
  return load_module(text, std::move(name), isa::default_device());
}

inline std::string rendered(const LoadResult& result) {
  std::string text;
  for (const Diagnostic& diagnostic : result.diagnostics) text += render(diagnostic);
  return text;
}

inline isa::Module module_of(LoadResult result) {
  REQUIRE_MESSAGE(result.module.has_value(), rendered(result));
  return std::move(result.module).value_or(isa::Module{});
}

inline isa::Module load(std::string_view text, std::string name = "test.ptx") {
  return module_of(try_load(text, std::move(name)));
}

/// The function or variable of that name.
template <class Item>
const Item& named(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  REQUIRE_MESSAGE(found != items.end(), std::string(name));
  return *found;
}

/// A function's instructions, a line each.
inline std::string body_of(const isa::Module& module, std::string_view name) {
  const isa::Function& function = named(module.functions, name);
  std::string text;
  for (const isa::Instruction& instruction : function.body)
    text += print_instruction(module, function, instruction) + '\n';
  return text;
}

inline void check_contains(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, "'", part, "' is not in:\n", text);
}

/// Checks that the text is refused, and that the diagnostics have these words.
inline void check_refused(const std::string& text, const std::string& words) {
  INFO(text);
  const LoadResult result = try_load(text);
  CHECK(!result.module);
  check_contains(rendered(result), words);
}

}  // namespace warpemu::frontend::testing
