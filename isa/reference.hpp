// The instruction table as text for people: `warpemu isa` and docs/isa.md.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpemu::isa {

/// The names of all instructions by family, for a terminal.
[[nodiscard]] std::string reference_index();

/// Meaning, forms, least version and target, and an example, for a terminal. `name` is a page's (`cp.async.bulk`), a
/// mnemonic (`cp`), a whole opcode (`ld.global.f32`) or a special register (`%tid`, `tid`). Nothing if it is none of
/// these.
[[nodiscard]] std::optional<std::string> reference_entry(std::string_view name);

/// How to read the forms in an entry.
[[nodiscard]] std::string reference_legend();

/// `7.8` for 78.
[[nodiscard]] std::string version_name(unsigned version);

/// `sm_90a` for 90 and `a`.
[[nodiscard]] std::string target_name(unsigned architecture, char variant = 0);

/// The mnemonic that `name` may be a misspelling of, or an empty view.
[[nodiscard]] std::string_view closest_mnemonic(std::string_view name);

/// The whole reference in Markdown: the text of docs/isa.md.
[[nodiscard]] std::string reference_markdown();

}  // namespace warpemu::isa
