#include "frontend/images/extraction.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <string>
#include <utility>

#include <ar.h>
#include <fmt/core.h>

#include "frontend/images/bytes.hpp"
#include "frontend/images/device_runtime.hpp"
#include "frontend/images/elf_file.hpp"
#include "frontend/images/fat_binary.hpp"

namespace warpemu::frontend {
namespace {

using Kind = FatEntry::Kind;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool is_device_runtime(std::string_view ptx) { return contains(ptx, ".u32 __CNPRT_VERSION_NUMBER__ ="); }

/// A debug target is refused without them.
constexpr std::string_view empty_debug_sections = "\n.section .debug_abbrev {}\n.section .debug_info {}\n";

/// The `.target` statement as compilers write it, or nothing.
std::string_view target_of(std::string_view ptx) {
  const std::size_t start = ptx.find("\n.target ");
  return start == std::string_view::npos ? "" : ptx.substr(start, ptx.find_first_of("/\r\n", start + 1) - start);
}

/// A cubin compiled with line information carries its PTX. A linked one has a section for each unit.
std::vector<std::string_view> ptx_sections_of(const ElfFile& cubin) {
  std::vector<std::string_view> sections;
  for (const auto& [name, bytes] : cubin.sections()) {
    if (name.starts_with(".nv_debug_ptx_txt") && !bytes.empty()) sections.push_back(bytes);
  }
  return sections;
}

/// The section has a NUL after each line.
std::string text_of_section(std::string_view section) {
  std::string text(section);
  std::ranges::replace(text, '\0', '\n');
  if (contains(target_of(text), "debug")) text += empty_debug_sections;
  return text;
}

/// `nvcc -fmad=false` tells the assembler through the fat binary's header. A debug target says the same in the text.
void apply_assembler_options(std::string_view options, std::string& ptx) {
  if (!contains(options, "-fmad false") && !contains(options, "-fmad=false")) return;
  const std::string_view target = target_of(ptx);
  if (target.empty() || contains(target, "debug")) return;
  ptx.insert(target.data() + target.size() - ptx.data(), ", debug");
  ptx += empty_debug_sections;
}

/// `sm_80, compute_90a`
std::string list_targets(std::span<const FatEntry> entries) {
  constexpr std::size_t most = 16;
  std::string list;
  for (const FatEntry& entry : entries.first(std::min(entries.size(), most))) {
    const char* const prefix = entry.kind == Kind::ptx ? "compute" : entry.kind == Kind::cubin ? "sm" : "lto";
    list += fmt::format("{}{}_{}", list.empty() ? "" : ", ", prefix, entry.architecture);
    if (entry.variant != 0) list += entry.variant;
  }
  return list;
}

[[noreturn]] void refuse_fat_binary(std::span<const FatEntry> entries, const isa::DeviceProfile& device) {
  const bool has_ptx = std::ranges::count(entries, Kind::ptx, &FatEntry::kind) != 0;
  const std::string problem =
      has_ptx ? fmt::format("the device code has no PTX that the {} (sm_{}) can run", device.name, device.architecture)
              : "the device code has no PTX, and warpemu does not run machine code";
  constexpr unsigned oldest_of_nvcc_13 = 75;
  const std::string_view for_old_devices =
      device.architecture < oldest_of_nvcc_13
          ? "\nnote: that takes an older nvcc than 13; without one, 'warpemu run FILE.cu' compiles kernels with clang"
          : "";
  throw ImageError(has_ptx ? ImageError::Kind::wrong_architecture : ImageError::Kind::no_ptx,
                   fmt::format("{0}; it holds only {1}\n"
                               "note: with nvcc, add -gencode arch=compute_{2},code=compute_{2}\n"
                               "note: with Make, rebuild with NVCC_APPEND_FLAGS='-cudart shared "
                               "-gencode arch=compute_{2},code=compute_{2}'\n"
                               "note: with CMake, configure with -DCMAKE_CUDA_ARCHITECTURES={2}, without '-real'{3}",
                               problem, list_targets(entries), device.architecture, for_old_devices));
}

[[noreturn]] void refuse_cubin() {
  throw ImageError(ImageError::Kind::no_ptx,
                   "the cubin has no PTX, and warpemu does not run machine code\n"
                   "note: load the PTX instead, or compile with -lineinfo, which keeps the PTX in the cubin\n"
                   "note: with PyCUDA, set PYCUDA_DEFAULT_NVCC_FLAGS=-lineinfo; with Numba, use lineinfo=True; "
                   "with Triton, unset TRITON_DISABLE_LINE_INFO");
}

class Extractor {
 public:
  Extractor(const isa::DeviceProfile& device, std::string_view name) : device_(device), name_(name) {}

  void add_file(std::string_view bytes) {
    if (bytes.starts_with(fat_binary_magic)) return add_fat_binary(bytes);
    if (bytes.starts_with(ElfFile::magic)) return add_elf(ElfFile(bytes));
    if (bytes.starts_with(ARMAG)) return add_archive(bytes.substr(SARMAG));
    add_text(std::string(bytes));
  }

  [[nodiscard]] std::vector<PtxUnit> take_units() { return std::move(units_); }

 private:
  /// Call this before taking the memory. Entries may be bombs, and sections may overlap.
  void count_unpacked(std::uint64_t bytes) {
    unpacked_bytes_ += std::min(bytes, limits::unpacked_bytes + 1);
    check_limit(unpacked_bytes_, limits::unpacked_bytes, "the device code unpacks to");
  }

  std::string unpack(const FatEntry& entry) {
    count_unpacked(entry.unpacked_size);
    return entry.unpack();
  }

  void add_archive(std::string_view members) {
    while (!members.empty()) {
      const auto header = record_in<ar_hdr>(members, 0, "the archive");
      std::size_t size = 0;
      if (std::from_chars(std::begin(header.ar_size), std::end(header.ar_size), size).ec != std::errc{}) {
        refuse_damaged("a member of the archive has no size");
      }
      const std::string_view member = slice(members, sizeof header, size, "the archive");
      if (member.starts_with(ElfFile::magic)) add_elf(ElfFile(member));
      members.remove_prefix(std::min(members.size(), sizeof header + size + size % 2));
    }
  }

  void add_elf(const ElfFile& file) {
    if (file.is_cubin()) {
      if (!add_cubin(file, {})) refuse_cubin();
      return;
    }
    std::string_view section = file.section("__nv_relfatbin");
    if (section.empty()) section = file.section(".nv_fatbin");
    for (const std::string_view fat_binary : split_fat_binaries(section)) add_fat_binary(fat_binary);
  }

  bool add_cubin(const ElfFile& cubin, const FatEntry& origin) {
    const std::vector<std::string_view> sections = ptx_sections_of(cubin);
    for (const std::string_view section : sections) count_unpacked(section.size());
    for (const std::string_view section : sections) add_text(text_of_section(section), origin);
    return !sections.empty();
  }

  void add_fat_binary(std::string_view bytes) {
    const std::vector<FatEntry> entries = entries_of(bytes);
    if (entries.empty()) return;
    const auto is_best = [&](const FatEntry& entry) { return entry.kind == Kind::ptx && entry.suits(device_); };
    if (const auto best = std::ranges::find_if(entries, is_best); best != entries.end()) {
      std::string text = unpack(*best);
      text.resize(before_nul(text).size());
      return add_text(std::move(text), *best);
    }
    // The device runtime has PTX only for the newest GPU. Asking for it first saves unpacking its many cubins.
    const auto newest = std::ranges::find(entries, Kind::ptx, &FatEntry::kind);
    if (newest != entries.end() && is_device_runtime(unpack(*newest))) return add_own_runtime();
    for (const FatEntry& entry : entries) {
      if (entry.kind == Kind::cubin && entry.suits(device_) && add_cubin(ElfFile(unpack(entry)), entry)) return;
    }
    refuse_fat_binary(entries, device_);
  }

  void add_own_runtime() { units_.push_back({"<device runtime>", std::string(device_runtime_ptx)}); }

  void add_text(std::string text, const FatEntry& origin = {}) {
    if (is_device_runtime(text)) return add_own_runtime();
    apply_assembler_options(origin.assembler_options, text);
    std::string name = origin.source_name.empty() ? std::string(name_) : fmt::format("{}.ptx", origin.source_name);
    if (const unsigned uses = ++uses_[name]; uses > 1) name += fmt::format("#{}", uses);
    units_.push_back({std::move(name), std::move(text)});
  }

  const isa::DeviceProfile& device_;
  std::string_view name_;
  std::vector<PtxUnit> units_;
  std::map<std::string, unsigned> uses_;
  std::uint64_t unpacked_bytes_ = 0;
};

}  // namespace

std::vector<PtxUnit> extract_ptx(std::span<const std::string_view> files, const isa::DeviceProfile& device,
                                 std::string_view name) {
  Extractor extractor(device, name);
  for (const std::string_view file : files) extractor.add_file(file);
  return extractor.take_units();
}

}  // namespace warpemu::frontend
