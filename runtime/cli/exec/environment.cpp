#include "runtime/cli/exec/environment.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <ranges>
#include <string_view>

#include "runtime/api/settings.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/toolchain/compilers.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

/// The loader has no way to escape the characters that it splits at or expands.
void check_for_loader(const fs::path& folder, std::string_view variable, std::string_view special) {
  if (const std::size_t at = folder.string().find_first_of(special); at != std::string::npos) {
    refuse("{} cannot name '{}', because of the {}: install warpemu elsewhere", variable, folder.string(),
           quote(folder.string().substr(at, 1)));
  }
}

/// The variable's list with `entries` at its front, and nowhere else.
Variable put_first(const char* name, const std::vector<std::string>& entries) {
  Variable variable{.name = name};
  for (const std::string& entry : entries) variable.value += entry + ':';
  const char* const old = std::getenv(name);
  for (const auto part : std::views::split(std::string_view(old != nullptr ? old : ""), ':')) {
    const std::string entry(part.begin(), part.end());
    if (std::ranges::count(entries, entry) == 0) variable.value += entry + ':';
  }
  variable.value.pop_back();
  return variable;
}

/// A child may be in another folder by the time that it opens the file.
std::string absolute_name(const std::string& file) { return file.empty() ? file : fs::absolute(file).string(); }

}  // namespace

fs::path library_folder() {
  fs::path folder = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / "warpemu";
  std::error_code error;
  if (!fs::exists(folder / "libcuda.so.1", error)) {
    refuse("warpemu's CUDA libraries are not in '{}': bin/ and lib/ must stay side by side", folder.string());
  }
  return folder;
}

std::vector<Option> environment_options() {
  return {{"reports", "FILE", "Add faults and warnings to this file too. MPI's rank 3 adds to FILE.3.EXTENSION."},
          {"preload", "", "Preload the libraries, for child programs whose RPATH leads to NVIDIA's."}};
}

Option nvcc_option() { return {"nvcc", "FLAGS", "More flags, and more files, for building a .cu file.", true}; }

std::string nvcc_flags(const Invocation& invocation) {
  const std::string& subject = invocation.operands().front();
  if (invocation.has("nvcc") && !is_cuda_source(subject))
    refuse("--nvcc is for building a .cu file, which {} is not", quote(subject));
  std::string flags;
  for (const std::string& more : invocation.all("nvcc")) flags += more + ' ';
  return flags;
}

std::vector<Variable> environment_for(const Invocation& invocation, bool preload, const fs::path& driver) {
  (void)internal::device_of(invocation.apply_settings(Options::from_environment()));
  const fs::path folder = library_folder();
  check_for_loader(folder, "LD_LIBRARY_PATH", ":;");
  std::vector<std::string> folders = {folder};
  if (!driver.empty()) folders.insert(folders.begin(), driver.parent_path());
  std::vector variables = {put_first("LD_LIBRARY_PATH", folders)};
  // Not always: it would bring the C++ library into every child, and upset those with their own or with sanitizers.
  if (preload) {
    check_for_loader(folder, "LD_PRELOAD", " ");
    variables.push_back(put_first(
        "LD_PRELOAD", {folders.front() + "/libcuda.so.1", folder / "libcudart.so.13", folder / "libcudart.so.12"}));
  }
  for (const internal::Setting& setting : internal::settings()) {
    if (const auto value = invocation.value(setting.option)) {
      variables.push_back({std::string(setting.variable), setting.names_file(*value) ? absolute_name(*value) : *value});
    }
  }
  if (const auto file = invocation.value("reports")) variables.push_back({"WARPEMU_REPORTS", absolute_name(*file)});
  return variables;
}

}  // namespace warpemu::cli
