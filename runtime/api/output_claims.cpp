#include "runtime/api/output_claims.hpp"

#include <algorithm>
#include <fstream>
#include <optional>
#include <utility>

#include <unistd.h>

#include "frontend/images/elf_file.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/output_file.hpp"
#include "runtime/api/ranks.hpp"
#include "runtime/api/settings.hpp"
#include "runtime/api/text.hpp"

namespace warpemu::internal {
namespace {

namespace fs = std::filesystem;

bool is_source(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".ptx" || extension == ".cu" || extension == ".cuh" || extension == ".toml";
}

/// Zeros for what cannot be read.
std::string start_of(const fs::path& file) {
  std::string start(recording_magic.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start;
}

}  // namespace

void OutputClaims::protect(fs::path input) { inputs_.push_back(std::move(input)); }

void OutputClaims::claim(std::string_view writer, const fs::path& path, Content content) {
  const std::optional<fs::path> target = path.empty() ? std::nullopt : OutputFile::target_of(path);
  if (!target) return;
  const std::string name = quote(path.string());
  if (is_source(path) || is_source(*target)) refuse("{}: expected a file to write, not the source {}", writer, name);

  const auto keep = [&](std::string_view what) { refuse("{} would overwrite the {} {}", writer, what, name); };
  const std::string start = start_of(*target);
  const bool is_script = start.starts_with("#!") && ::access(target->c_str(), X_OK) == 0;
  if (is_script || start.starts_with(frontend::ElfFile::magic)) keep("program");
  if (start == recording_magic && content != Content::recording) keep("recording");
  std::error_code error;
  if (std::ranges::any_of(inputs_, [&](const fs::path& input) { return fs::equivalent(input, *target, error); }))
    keep("input");

  const auto [first, is_new] = writers_.try_emplace(*target, writer);
  if (!is_new) refuse("{} and {} cannot both go to {}", first->second, writer, name);
}

void OutputClaims::claim(const Options& options) {
  protect(options.suppressions);
  for (const Setting& setting : settings()) {
    if (setting.output != nullptr)
      claim(fmt::format("--{}", setting.option), file_of_this_rank(options.*setting.output));
  }
}

}  // namespace warpemu::internal
