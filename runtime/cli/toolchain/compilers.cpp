#include "runtime/cli/toolchain/compilers.hpp"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iterator>
#include <optional>
#include <string_view>

#include <boost/program_options/parsers.hpp>

#include "frontend/source/decoding.hpp"
#include "runtime/api/input_file.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/system/file.hpp"
#include "runtime/cli/system/folders.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/cli/toolchain/prelude.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

/// nvcc 13 knows nothing older.
constexpr unsigned oldest_nvcc_architecture = 75;

/// CMake's variable for the same choice.
std::optional<fs::path> chosen_compiler() {
  const char* const name = std::getenv("CUDACXX");
  if (name == nullptr || *name == '\0') return std::nullopt;
  auto compiler = find_program(name);
  if (!compiler) refuse("CUDACXX is {}, but there is no such program", quote(name));
  return compiler;
}

std::optional<fs::path> find_nvcc() {
  auto nvcc = find_program("nvcc");
  return nvcc ? nvcc : find_program("/usr/local/cuda/bin/nvcc");
}

std::optional<fs::path> find_clang() {
  auto clang = find_program("clang");
  for (unsigned version = 30; !clang && version >= 14; --version)
    clang = find_program(fmt::format("clang-{}", version));
  return clang;
}

/// So that no name can be taken for an option.
std::string as_operand(const fs::path& path) { return path.string().starts_with('-') ? "." / path : path; }

/// nvcc hands file names to a shell between double quotes.
void check_name_for_nvcc(const fs::path& source) {
  const std::string name = fs::absolute(source);
  if (const std::size_t at = name.find_first_of("$`\"\\\n"); at != std::string::npos) {
    refuse("nvcc cannot compile a file whose path holds {}: rename {}", quote(name.substr(at, 1)), quote(name));
  }
}

/// With `a`, so that a source may use all that the device has.
std::string architecture_flag(const isa::DeviceProfile& device) {
  return fmt::format("-gencode=arch=compute_{0}{1},code=compute_{0}{1}", device.architecture,
                     device.architecture >= 90 ? "a" : "");
}

bool names_architecture(std::string_view flag) {
  return flag.starts_with("-arch") || flag.starts_with("--gpu-architecture") || flag.starts_with("-gencode") ||
         flag.starts_with("--generate-code");
}

Words split_flags(std::string_view flags) {
  try {
    return boost::program_options::split_unix(std::string(flags));
  } catch (const std::exception&) {
    refuse("cannot split the flags {}: a backslash is out of place", quote(flags));
  }
}

Words flags_in_first_line(const fs::path& source) {
  constexpr std::size_t longest_line = 4096;
  const std::string start = frontend::decode_text(File::open(source).read_some(0, longest_line));
  const Cut line = cut(cut(start, '\n').head, ':');
  return line.head == "// nvcc" ? split_flags(line.tail) : Words();
}

/// Refuses what the compiler would wait for, or read without end.
void check_source(const fs::path& source) { const internal::InputFile file(source, internal::Pipes::refused); }

/// The prelude stands in for the toolkit's headers.
Words clang_flags(const fs::path& folder, const isa::DeviceProfile& device) {
  write_file(folder / "cuda_runtime.h", clang_prelude);
  for (const char* header : {"cuda.h", "device_launch_parameters.h"}) write_file(folder / header, "");
  // Every clang since 14 knows this pair.
  const std::string architecture = fmt::format("--cuda-gpu-arch=sm_{}", std::min(device.architecture, 80U));
  return {"-x",
          "cuda",
          "--cuda-device-only",
          "-nocudainc",
          "-nocudalib",
          "-Wno-unknown-cuda-version",
          architecture,
          "-Xclang",
          "-target-feature",
          "-Xclang",
          "+ptx70",
          "-std=c++17",
          "-O2",
          "-gline-tables-only",
          "-S",
          "-I",
          folder,
          "-include",
          folder / "cuda_runtime.h"};
}

}  // namespace

bool is_cuda_source(const fs::path& path) { return lower_case(path.extension().string()) == ".cu"; }

bool is_clang(const fs::path& compiler) { return compiler.filename().string().find("clang") != std::string::npos; }

fs::path device_compiler(const fs::path& source, const isa::DeviceProfile& device) {
  std::optional<fs::path> compiler = chosen_compiler();
  if (!compiler && device.architecture >= oldest_nvcc_architecture) compiler = find_nvcc();
  if (!compiler) compiler = find_clang();
  if (!compiler) {
    refuse("compiling {} for the {} takes {}clang: install it, or set CUDACXX", quote(source.string()), device.name,
           device.architecture >= oldest_nvcc_architecture ? "nvcc or " : "");
  }
  return *compiler;
}

std::string compile_device_code(const fs::path& source, const isa::DeviceProfile& device) {
  check_source(source);
  const fs::path compiler = device_compiler(source, device);
  if (!is_clang(compiler)) check_name_for_nvcc(source);

  const ScratchFolder folder;
  const fs::path ptx = folder.path() / "device.ptx";
  // Relocatable code can launch kernels, and call functions of other files.
  Words command = is_clang(compiler) ? clang_flags(folder.path(), device)
                                     : Words{"-x", "cu", "-ptx", "-rdc=true", "-lineinfo", architecture_flag(device)};
  command.insert(command.begin(), compiler);
  command.insert(command.end(), {as_operand(source), "-o", ptx});
  if (!run_tool(command)) {
    refuse("{} could not compile {}{}", compiler.filename().string(), quote(source.string()),
           is_clang(compiler) ? "; without nvcc it knows only the basics of device code, and no host API" : "");
  }
  return internal::read_file(ptx, internal::largest_ptx_mib);
}

void build_program(const fs::path& source, const fs::path& program, const isa::DeviceProfile& device,
                   const std::string& flags) {
  check_source(source);
  Words extra = flags_in_first_line(source);
  std::ranges::move(split_flags(flags), std::back_inserter(extra));
  std::optional<fs::path> nvcc = chosen_compiler();
  if (!nvcc) nvcc = find_nvcc();
  if (!nvcc || is_clang(*nvcc)) {
    refuse("building {0} takes nvcc: put it in PATH or in CUDACXX; 'warpemu run {1}' needs only clang",
           quote(source.string()), abridge(source.string()));
  }
  check_name_for_nvcc(source);

  // The run path finds NVRTC. Being of the newer kind, it leaves the runtime to LD_LIBRARY_PATH.
  const fs::path toolkit = fs::canonical(*nvcc).parent_path().parent_path();
  const fs::path libraries = toolkit / (fs::exists(toolkit / "lib64") ? "lib64" : "targets/x86_64-linux/lib");
  Words command = {*nvcc,       as_operand(source), "-o",
                   program,     "-cudart",          "shared",
                   "-lineinfo", "-Xlinker",         "--enable-new-dtags,-rpath," + libraries.string()};
  if (std::ranges::none_of(extra, names_architecture)) command.push_back(architecture_flag(device));
  command.insert(command.end(), extra.begin(), extra.end());
  if (run_tool(command)) return;
  refuse("nvcc could not build {}; {}", quote(source.string()),
         device.architecture < oldest_nvcc_architecture
             ? fmt::format("nvcc 13 knows nothing as old as the {}, so set CUDACXX to an older one", device.name)
             : "--nvcc passes it more flags");
}

}  // namespace warpemu::cli
