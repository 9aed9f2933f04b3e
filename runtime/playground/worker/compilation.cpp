#include "runtime/playground/worker/compilation.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/cli/error.hpp"
#include "runtime/cli/system/file.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/cli/toolchain/compilers.hpp"
#include "runtime/playground/limits.hpp"
#include "runtime/playground/worker/confinement.hpp"
#include "runtime/playground/worker/setup.hpp"

namespace warpemu::playground {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view cannot_confine =
    "compiling CUDA C++ takes Landlock (Linux 5.13 or later), which keeps the compiler from your files";
constexpr std::size_t longest_messages = 64 << 10;

/// What the tools have written to standard error, which from then on is a file in the working folder.
class Messages {
 public:
  Messages() { ::dup2(::open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDERR_FILENO); }

  /// Those since the last time.
  [[nodiscard]] std::string take() const {
    std::string text = cli::File::open(name).read_some(0, longest_messages);
    fs::resize_file(name, 0);
    return text;
  }

 private:
  static constexpr const char* name = "messages.txt";
};

/// The compiler is asked where it is, since what `PATH` finds may be a script that calls it from anywhere.
fs::path real_compiler(const fs::path& compiler, const Messages& messages) {
  const bool is_clang = cli::is_clang(compiler);
  (void)cli::run_tool(is_clang ? cli::Words{compiler, "--version"}
                               : cli::Words{compiler, "--dryrun", "-x", "cu", "-ptx", "/dev/null"});
  const std::string_view label = is_clang ? "InstalledDir: " : "#$ _HERE_=";
  const std::string said = messages.take();
  for (const std::string_view line : cli::split(said, '\n')) {
    if (!line.starts_with(label)) continue;
    const fs::path folder = line.substr(label.size());
    for (const fs::path& name : {compiler.filename(), fs::path(is_clang ? "clang" : "nvcc")}) {
      if (fs::exists(folder / name)) return fs::canonical(folder / name);
    }
  }
  return fs::canonical(compiler);
}

/// Where programs, libraries and headers are installed: the system's, and those beside the compiler.
std::vector<fs::path> toolchain_of(const fs::path& compiler) {
  fs::path prefix = compiler.parent_path().parent_path();
  if (prefix.parent_path().filename() == "targets") prefix = prefix.parent_path().parent_path();
  std::vector<fs::path> paths = {"/etc/ld.so.cache", "/etc/nvcc.profile"};
  for (const fs::path& root : {fs::path("/"), fs::path("/usr"), prefix}) {
    for (const char* part : {"bin", "include", "lib", "lib64", "libexec", "nvvm", "targets", "x86_64-conda-linux-gnu"})
      paths.push_back(root / part);
  }
  return paths;
}

void limit(int resource, rlim_t bytes) {
  const rlimit most{bytes, bytes};
  ::setrlimit(resource, &most);
}

std::string without(const std::string& text, const std::string& part) {
  std::string rest;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find(part, from)) != std::string::npos; from = at + part.size())
    rest.append(text, from, at - from);
  return rest.append(text, from);
}

}  // namespace

std::string why_cuda_cannot_be_compiled() {
  try {
    (void)cli::device_compiler(source_name, isa::default_device());
  } catch (const InputError& error) {
    return error.what();
  }
  return std::string(can_confine() ? "" : cannot_confine);
}

Json compile(const Fields& request) {
  const isa::DeviceProfile& device = read_device(request);
  const fs::path found = fs::absolute(cli::device_compiler(source_name, device));
  const fs::path folder = fs::canonical(fs::temp_directory_path());
  fs::current_path(folder);
  const Messages messages;
  const fs::path compiler = real_compiler(found, messages);
  cli::write_file(source_name, request.text("cuda"));

  ::setenv("CUDACXX", compiler.c_str(), 1);
  ::setenv("PATH", (compiler.parent_path().string() + ":/usr/bin:/bin").c_str(), 1);
  limit(RLIMIT_DATA, limits::compiler_bytes);
  limit(RLIMIT_FSIZE, limits::compiler_file_bytes);
  if (!confine({.readable = toolchain_of(compiler), .writable = {folder, "/dev/null"}})) {
    cli::refuse("{}", cannot_confine);
  }

  const std::string prefix = folder.string() + '/';
  Json ptx;
  std::string complaint;
  try {
    const std::string text = without(cli::compile_device_code(source_name, device), prefix);
    if (text.size() > limits::request_bytes / 2) cli::refuse("the PTX is too long for the playground");
    ptx = text;
  } catch (const InputError& error) {
    complaint = error.what();
  }
  return Json::object({{"ptx", ptx}, {"messages", without(messages.take() + complaint, prefix)}});
}

}  // namespace warpemu::playground
