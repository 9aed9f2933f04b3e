#include "frontend/images/elf_file.hpp"

#include <algorithm>

#include <elf.h>

#include "frontend/images/bytes.hpp"

namespace warpemu::frontend {
namespace {

/// Bounds the search for a name's end, which a file could otherwise make as long as itself for every section.
constexpr std::size_t longest_name = 4096;

void check(const Elf64_Ehdr& header) {
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    refuse_damaged("the ELF file is not a 64-bit, little-endian one");
  }
  if (header.e_shoff != 0 && header.e_shentsize != sizeof(Elf64_Shdr)) refuse_damaged("a section header is misshapen");
}

std::uint64_t end_of(std::uint64_t offset, std::uint64_t count, std::uint64_t size = 1) {
  // The first two keep the third from wrapping.
  for (const std::uint64_t part : {offset, count, offset + count * size}) {
    check_limit(part, limits::container_bytes, "the ELF file claims");
  }
  return offset + count * size;
}

/// Beside `SHT_NOBITS`, cubins have types of their own for shared, local and uninitialised global memory.
bool takes_no_room(const Elf64_Ehdr& header, const Elf64_Shdr& section) {
  const std::uint32_t type = section.sh_type;
  return type == SHT_NULL || type == SHT_NOBITS || (header.e_machine == EM_CUDA && type >= SHT_LOPROC);
}

std::string_view name_in(std::string_view strings, std::uint64_t offset) {
  return offset < strings.size() ? before_nul(strings.substr(offset, longest_name)) : std::string_view();
}

}  // namespace

ElfFile::ElfFile(std::string_view bytes) {
  const auto header = record_in<Elf64_Ehdr>(bytes, 0, "the ELF header");
  check(header);
  is_cubin_ = header.e_machine == EM_CUDA;
  if (header.e_shoff == 0) return;

  const auto section_at = [&](std::uint64_t index) {
    return record_in<Elf64_Shdr>(bytes, header.e_shoff + index * sizeof(Elf64_Shdr), "the table of sections");
  };
  const auto contents = [&](const Elf64_Shdr& section) {
    if (takes_no_room(header, section)) return std::string_view();
    return slice(bytes, section.sh_offset, section.sh_size, "a section");
  };
  // Numbers too large for the header are kept in the first section.
  const Elf64_Shdr first = section_at(0);
  const std::uint64_t count = header.e_shnum != 0 ? header.e_shnum : first.sh_size;
  const std::string_view names =
      contents(section_at(header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx));
  for (std::uint64_t index = 0; index < count; ++index) {
    const Elf64_Shdr section = section_at(index);
    sections_.push_back({name_in(names, section.sh_name), contents(section)});
  }
}

std::size_t ElfFile::size_at(const char* address) {
  const auto header = record_at<Elf64_Ehdr>(address);
  check(header);
  std::uint64_t size = std::max(sizeof header, end_of(header.e_phoff, header.e_phnum, header.e_phentsize));
  if (header.e_shoff == 0) return size;

  const char* const table = address + end_of(header.e_shoff, 0);
  const std::uint64_t count = header.e_shnum != 0 ? header.e_shnum : record_at<Elf64_Shdr>(table).sh_size;
  size = std::max(size, end_of(header.e_shoff, count, sizeof(Elf64_Shdr)));
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto section = record_at<Elf64_Shdr>(table + index * sizeof(Elf64_Shdr));
    if (!takes_no_room(header, section)) size = std::max(size, end_of(section.sh_offset, section.sh_size));
  }
  return size;
}

std::string_view ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? std::string_view() : found->bytes;
}

std::vector<std::string_view> ElfFile::dynamic_strings(std::int64_t tag) const {
  const std::string_view strings = section(".dynstr");
  std::vector<std::string_view> found;
  for (auto rest = section(".dynamic"); rest.size() >= sizeof(Elf64_Dyn); rest.remove_prefix(sizeof(Elf64_Dyn))) {
    const auto entry = record_at<Elf64_Dyn>(rest.data());
    if (entry.d_tag == DT_NULL) break;
    if (entry.d_tag == tag) found.push_back(name_in(strings, entry.d_un.d_val));
  }
  return found;
}

}  // namespace warpemu::frontend
