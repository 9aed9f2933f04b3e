#include "runtime/api/profile/texts.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include <warpemu/error.hpp>

#include "frontend/source/decoding.hpp"
#include "isa/module.hpp"
#include "runtime/api/input_file.hpp"

namespace warpemu::internal::profile {
namespace {

namespace fs = std::filesystem;

/// A `.file` may name anything, and pages get passed on.
bool is_program_text(const fs::path& path) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inl", ".cl", ".py", ".rs", ".jl"});
  return std::ranges::count(extensions, path.extension().string()) != 0;
}

}  // namespace

void Texts::keep(const std::shared_ptr<const isa::Module>& module, const std::vector<PtxText>& texts) {
  const std::scoped_lock lock(mutex_);
  if (modules_.size() >= next_sweep_) {
    std::erase_if(modules_, [](const auto& entry) { return entry.first.expired(); });
    next_sweep_ = 2 * modules_.size();
  }
  for (const PtxText& text : texts) modules_[module].emplace(text.name, text.text);
}

std::string Texts::ptx(const std::shared_ptr<const isa::Module>& module, const std::string& unit) const {
  const std::scoped_lock lock(mutex_);
  const auto found = modules_.find(module);
  // Of two texts with one name, either might be the wrong one.
  if (found == modules_.end() || found->second.count(unit) != 1) return {};
  return frontend::decode_text(found->second.find(unit)->second);
}

std::string Texts::source(const isa::Module& module, const std::string& file) {
  for (const fs::path& path : {fs::path(file), fs::path(module.name).parent_path() / file}) {
    std::error_code error;
    if (!is_program_text(fs::canonical(path, error))) continue;
    try {
      return read_text_file(path, largest_text_mib, Pipes::refused);
    } catch (const InputError&) {
      continue;
    }
  }
  return {};
}

}  // namespace warpemu::internal::profile
