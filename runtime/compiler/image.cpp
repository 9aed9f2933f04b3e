#include "runtime/compiler/image.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <vector>

#include <elf.h>

namespace warpemu::compiler {
namespace {

constexpr char jump_opcode = '\xe9';
constexpr std::size_t jump_bytes = 5;

template <class T>
std::vector<T> read_table(std::string_view object, std::size_t offset, std::size_t bytes) {
  std::vector<T> table(bytes / sizeof(T));
  object.copy(reinterpret_cast<char*>(table.data()), bytes, offset);
  return table;
}

void put_distance(std::string& image, std::size_t at, std::size_t target) {
  const auto distance = static_cast<std::int32_t>(target - at);
  std::memcpy(&image.at(at), &distance, sizeof distance);
}

}  // namespace

std::string make_image(std::string_view object) {
  const Elf64_Ehdr header = read_table<Elf64_Ehdr>(object, 0, sizeof header).front();
  const auto sections = read_table<Elf64_Shdr>(object, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  std::string image(jump_bytes, jump_opcode);
  std::vector<std::optional<std::size_t>> places(sections.size());
  std::vector<Elf64_Sym> symbols;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const Elf64_Shdr& section = sections[i];
    if (section.sh_type == SHT_SYMTAB) symbols = read_table<Elf64_Sym>(object, section.sh_offset, section.sh_size);
    if (section.sh_type != SHT_PROGBITS || (section.sh_flags & SHF_ALLOC) == 0) continue;
    const std::size_t alignment = std::max<std::size_t>(section.sh_addralign, 1);
    image.resize((image.size() + alignment - 1) / alignment * alignment);
    places[i] = image.size();
    image += object.substr(section.sh_offset, section.sh_size);
  }

  const auto place_of = [&](const Elf64_Sym& symbol) {
    if (symbol.st_shndx >= places.size() || !places[symbol.st_shndx])
      throw std::runtime_error("compiled code needs a library");
    return *places[symbol.st_shndx] + symbol.st_value;
  };
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_RELA || !places.at(section.sh_info)) continue;
    for (const Elf64_Rela& relocation : read_table<Elf64_Rela>(object, section.sh_offset, section.sh_size)) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      if (type != R_X86_64_PC32 && type != R_X86_64_PLT32)
        throw std::runtime_error("compiled code depends on its address");
      put_distance(
          image, *places[section.sh_info] + relocation.r_offset,
          place_of(symbols.at(ELF64_R_SYM(relocation.r_info))) + static_cast<std::size_t>(relocation.r_addend));
    }
  }
  const auto entry = std::ranges::find(symbols, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), &Elf64_Sym::st_info);
  if (entry == symbols.end()) throw std::runtime_error("compiled code has no entry");
  put_distance(image, 1, place_of(*entry) - sizeof(std::int32_t));
  return image;
}

}  // namespace warpemu::compiler
