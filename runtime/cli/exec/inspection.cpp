#include "runtime/cli/exec/inspection.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "frontend/images/device_runtime.hpp"
#include "frontend/images/elf_file.hpp"
#include "frontend/images/extraction.hpp"
#include "frontend/images/fat_binary.hpp"
#include "runtime/api/advice.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/process.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using frontend::ElfFile;
using frontend::ImageError;

/// A program can be gigabytes, of which a few pages are needed.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path) {
    std::error_code error;
    const std::size_t size = fs::file_size(path, error);
    const int descriptor = error ? -1 : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    const void* const start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    ::close(descriptor);
    if (start != MAP_FAILED) bytes_ = {static_cast<const char*>(start), size};
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() { ::munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

bool contains(std::string_view bytes, std::string_view part) { return bytes.find(part) != std::string_view::npos; }

bool needs(const ElfFile& program, std::string_view prefix) {
  return std::ranges::any_of(program.dynamic_strings(DT_NEEDED), [&](auto name) { return name.starts_with(prefix); });
}

bool may_pass_over_search_path(const ElfFile& program) {
  return !program.dynamic_strings(DT_RPATH).empty() && (needs(program, "libcudart.so") || needs(program, "libcuda.so"));
}

void check_library(std::string_view library, std::string_view program) {
  if (library.starts_with("libcudart.so.") && library != "libcudart.so.12" && library != "libcudart.so.13") {
    refuse("{} needs {}, but warpemu has the runtimes of CUDA 12 and 13: rebuild it with one of those", quote(program),
           abridge(library));
  }
  if (const auto advice = internal::closed_library_advice(library)) console::report("warpemu: warning: " + *advice);
}

/// nvcc links the runtime into programs that use only the Driver API too, and they work.
bool depends_on_static_runtime(const ElfFile& program) {
  return !program.section(".nvFatBinSegment").empty() && !needs(program, "libcudart.so") &&
         !needs(program, "libcuda.so") && contains(program.section(".rodata"), "cuGetExportTable");
}

/// Why the program's kernels cannot be loaded, if that is so for all of them.
std::optional<ImageError> lack_of_ptx(const ElfFile& program, const isa::DeviceProfile& device) {
  if (!contains(program.section(".dynstr"), "\0__cudaRegisterFunction\0"sv)) return std::nullopt;
  std::optional<ImageError> reason;
  // The result of a device link comes with no PTX, so any other complaint says more.
  for (const std::string_view section : {".nv_fatbin", "__nv_relfatbin"}) {
    for (const std::string_view& fat_binary : frontend::split_fat_binaries(program.section(section))) {
      try {
        for (const frontend::PtxUnit& unit : frontend::extract_ptx(std::span(&fat_binary, 1), device, "")) {
          if (unit.text != frontend::device_runtime_ptx) return std::nullopt;
        }
      } catch (const ImageError& error) {
        if (!reason || reason->kind != ImageError::Kind::wrong_architecture) reason = error;
      }
    }
  }
  return reason;
}

}  // namespace

fs::path locate_program(const std::string& name) {
  const std::string extension = lower_case(fs::path(name).extension().string());
  if (extension == ".ptx" || extension == ".toml") {
    refuse("{} is not a program; did you mean 'warpemu run {}'?", quote(name), abridge(name));
  }
  std::error_code error;
  const auto program = find_program(name);
  if (!program && fs::exists(name, error))
    refuse("{} is not in PATH; did you mean './{}'?", quote(name), abridge(name));
  if (!program) refuse("cannot run {}: there is no such program", quote(name));
  if (fs::is_directory(*program, error)) refuse("cannot run {}: it is a folder", quote(name));
  return *program;
}

bool needs_preload(const fs::path& path) {
  const MappedFile file(path);
  try {
    return file.bytes().starts_with(ElfFile::magic) && may_pass_over_search_path(ElfFile(file.bytes()));
  } catch (const ImageError&) {
    return false;
  }
}

void inspect_program(const fs::path& path, std::string_view name, const isa::DeviceProfile& device) {
  const MappedFile file(path);
  if (!file.bytes().starts_with(ElfFile::magic)) return;
  try {
    const ElfFile program(file.bytes());
    if (depends_on_static_runtime(program)) refuse("{}", internal::static_runtime_advice(quote(name)));
    if (const auto reason = lack_of_ptx(program, device)) refuse("{}: {}", abridge(name), reason->what());
    for (const std::string_view library : program.dynamic_strings(DT_NEEDED)) check_library(library, name);
  } catch (const ImageError&) {
    return;  // The loader needs no sections, so it has the last word.
  }
}

}  // namespace warpemu::cli
