// `warpemu isa`: the instruction reference.
#include <string>

#include "isa/reference.hpp"
#include "runtime/cli/command.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/system/console.hpp"

namespace warpemu::cli {
namespace {

std::string entry_for(const std::string& name) {
  if (const auto entry = isa::reference_entry(name)) return *entry;
  const std::string_view closest = isa::closest_mnemonic(name);
  if (closest.empty()) refuse("unknown instruction {}; 'warpemu isa' lists them", quote(name));
  refuse("unknown instruction {}; did you mean '{}'?", quote(name), closest);
}

Status show_reference(const Invocation& invocation) {
  const auto names = invocation.operands();
  if (invocation.has("markdown")) {
    if (!names.empty()) refuse("--markdown writes the whole reference, and takes no name");
    console::print(isa::reference_markdown());
  } else if (names.empty()) {
    console::print(isa::reference_index());
  } else {
    std::string entries;
    for (const std::string& name : names) entries += (entries.empty() ? "" : "\n") + entry_for(name);
    const bool has_forms = entries.find("Forms:") != std::string::npos;
    console::print(has_forms ? entries + '\n' + isa::reference_legend() : entries);
  }
  return Status::success;
}

}  // namespace

Command isa_command() {
  return {
      .name = "isa",
      .summary = "Look up PTX instructions and special registers",
      .usage = R"(Usage: warpemu isa [NAME...] [OPTIONS]

Lists the instructions by family, or shows the meaning and forms of some, with an example.
)",
      .examples = R"(Examples:
  warpemu isa
  warpemu isa shfl
  warpemu isa ld.global.f32 %laneid
  warpemu isa --markdown > isa.md
)",
      .options = {{"markdown", "", "Write the whole reference in Markdown."}},
      .run = show_reference,
  };
}

}  // namespace warpemu::cli
