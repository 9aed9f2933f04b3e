// Puts a statement into a kernel that declares whatever the table's examples and the tests name.
#pragma once

#include <string>
#include <string_view>

#include "frontend/frontend.hpp"

namespace warpemu::frontend::testing {

struct Target {
  std::string version = "9.0";
  std::string name = "sm_90a";
};

inline std::string kernel_head(const Target& target) {
  return ".version " + target.version + "\n.target " + target.name + "\n.address_size 64\n" + R"(
.global .u32 table[8]; .shared .u32 tile[8]; .const .u32 limit;
.func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; ret; }
.entry child(.param .u64 data, .param .f32 scale) { ret; }
.entry k(.param .u64 out) {
.reg .pred %p<9>; .reg .b16 %rs<9>; .reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .f32 %f<9>; .reg .f64 %fd<9>;
.reg .u32 %u<9>; .reg .f16 %h<9>;
DONE:
)";
}

/// One line, with the declarations that older targets lack only where the statement uses them.
inline std::string in_scope(const std::string& statement) {
  const auto declare = [&](std::string_view name, const char* text) {
    return statement.find(name) == std::string::npos ? "" : text;
  };
  return std::string("{ ") + declare("%rq", ".reg .b128 %rq<9>; ") + declare("cases", "cases: .branchtargets DONE; ") +
         statement + " }\n";
}

inline LoadResult load_statement(const std::string& statement, const Target& target = {}) {
  return load_module(kernel_head(target) + in_scope(statement) + "}\n", "test.ptx", isa::default_device());
}

/// The first error and its suggestion, or nothing for a legal statement.
inline std::string complaint_about(const std::string& statement, const Target& target = {}) {
  for (const Diagnostic& diagnostic : load_statement(statement, target).diagnostics) {
    if (diagnostic.severity == Diagnostic::Severity::error) return diagnostic.message + " | " + diagnostic.suggestion;
  }
  return {};
}

}  // namespace warpemu::frontend::testing
