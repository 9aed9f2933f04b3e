// Writes fat binaries and ELF files as NVIDIA's tools do, so that their readers can be tested without the toolkit.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include <elf.h>
#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>

namespace warpemu::frontend::testing {

inline constexpr std::uint64_t lz4 = 0x2000;
inline constexpr std::uint64_t zstd = 0x8000;
inline constexpr std::uint64_t target_a = 0x100000;
inline constexpr std::uint64_t target_f = 0x200000;

struct Entry {
  std::uint16_t kind = 1;
  std::uint32_t architecture = 90;
  std::string payload;
  std::uint64_t flags = 0;
  std::string source;
  std::string options;
};

template <class Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Number>
void put(std::string& bytes, std::size_t offset, std::uint64_t value) {
  bytes.replace(offset, sizeof(Number), bytes_of(static_cast<Number>(value)));
}

inline std::string padded(std::string bytes) {
  bytes.resize((bytes.size() + 7) / 8 * 8);
  return bytes;
}

inline std::string compress(const std::string& bytes, std::uint64_t flags) {
  std::string packed(2 * bytes.size() + 100, '\0');
  if ((flags & zstd) != 0) {
    packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  } else {
    packed.resize(LZ4_compress_default(bytes.data(), packed.data(), static_cast<int>(bytes.size()),
                                       static_cast<int>(packed.size())));
  }
  return packed;
}

inline std::string forge_entry(const Entry& entry) {
  const std::string plain = entry.kind == 1 ? entry.payload + '\0' : entry.payload;
  const bool is_packed = (entry.flags & (lz4 | zstd)) != 0;
  const std::string payload = is_packed ? compress(plain, entry.flags) : plain;
  std::string header = padded(std::string(72, '\0') + entry.source + entry.options);
  put<std::uint16_t>(header, 0, entry.kind);
  put<std::uint16_t>(header, 2, 0x101);
  put<std::uint32_t>(header, 4, header.size());
  put<std::uint64_t>(header, 8, padded(payload).size());
  put<std::uint32_t>(header, 16, is_packed ? payload.size() : 0);
  put<std::uint32_t>(header, 20, 64);
  put<std::uint32_t>(header, 28, entry.architecture);
  put<std::uint32_t>(header, 32, 72);
  put<std::uint32_t>(header, 36, entry.source.size());
  put<std::uint64_t>(header, 40, 0x11 | entry.flags);
  put<std::uint64_t>(header, 56, is_packed ? plain.size() : 0);
  put<std::uint32_t>(header, 64, 72 + entry.source.size());
  put<std::uint32_t>(header, 68, entry.options.size());
  return header + padded(payload);
}

inline std::string forge_fat_binary(const std::vector<Entry>& entries) {
  std::string body;
  for (const Entry& entry : entries) body += forge_entry(entry);
  return bytes_of(std::uint64_t{0x0010'0001'ba55'ed50}) + bytes_of(std::uint64_t{body.size()}) + body;
}

/// The table of sections comes before their contents, so the file's end is not the table's.
inline std::string forge_elf(std::uint16_t machine, std::vector<std::pair<std::string, std::string>> sections) {
  sections.emplace_back(".shstrtab", "");
  std::string names(1, '\0');
  std::string table = bytes_of(Elf64_Shdr{});
  std::string contents;
  const std::size_t start = sizeof(Elf64_Ehdr) + (sections.size() + 1) * sizeof(Elf64_Shdr);
  for (const auto& [name, given] : sections) {
    const auto name_offset = static_cast<std::uint32_t>(names.size());
    names += name + '\0';
    const std::string& bytes = name == ".shstrtab" ? names : given;
    table += bytes_of(Elf64_Shdr{.sh_name = name_offset,
                                 .sh_type = SHT_PROGBITS,
                                 .sh_offset = start + contents.size(),
                                 .sh_size = bytes.size()});
    contents += bytes;
  }
  const Elf64_Ehdr header{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                          .e_machine = machine,
                          .e_shoff = sizeof(Elf64_Ehdr),
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = static_cast<std::uint16_t>(sections.size() + 1),
                          .e_shstrndx = static_cast<std::uint16_t>(sections.size())};
  return bytes_of(header) + table + contents;
}

inline std::string forge_archive(const std::vector<std::string>& members) {
  std::string archive = "!<arch>\n";
  for (const std::string& member : members) {
    archive +=
        fmt::format("{:48}{:<10}`\n{}{}", "member.o/", member.size(), member, member.size() % 2 != 0 ? "\n" : "");
  }
  return archive;
}

}  // namespace warpemu::frontend::testing
