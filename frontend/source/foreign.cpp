// The signatures of cubins, fat binaries, source code and other files that are not PTX.
#include "frontend/source/foreign.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "frontend/source/decoding.hpp"

namespace warpemu::frontend {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view signature;
  std::string_view name;
  std::string_view advice;
};

constexpr std::string_view compile_advice = "compile the source with 'nvcc -ptx'";
constexpr std::string_view extract_advice = "extract its PTX with 'cuobjdump -ptx'";
constexpr std::string_view llvm_advice = "compile it with 'llc -march=nvptx64'";

constexpr Format cubin = {"\xbe\0"sv, "a cubin (GPU machine code)", compile_advice};
constexpr Format elf = {"\177ELF", "a compiled program or library",
                        "run a CUDA program with 'warpemu exec', or extract its PTX with 'cuobjdump -ptx'"};
constexpr std::size_t elf_machine_offset = 18;

constexpr auto binary_formats = std::to_array<Format>({
    elf,
    {"\x50\xed\x55\xba", "a fat binary", extract_advice},
    {"!<arch>\n", "a static library", extract_advice},
    {"BC\xc0\xde", "LLVM bitcode", llvm_advice},
    {"\x1f\x8b", "a gzip archive", "unpack it first"},
    {"PK\3\4", "a zip archive", "unpack it first"},
    {"{\\rtf", "a rich text document", "save it as plain text"},
});

// A signature here may stand anywhere in the code.
constexpr auto languages = std::to_array<Format>({
    {"__global__", "CUDA C++ source", compile_advice},
    {"__device__", "CUDA C++ source", compile_advice},
    {"target triple", "LLVM IR", llvm_advice},
    {".headerflags", "SASS (GPU machine code)", compile_advice},
    {"#include", "C or C++ source", compile_advice},
});

const Format* binary_format(std::string_view bytes) {
  if (bytes.starts_with(elf.signature) && bytes.size() > elf_machine_offset &&
      bytes.substr(elf_machine_offset).starts_with(cubin.signature)) {
    return &cubin;
  }
  const auto* found = std::ranges::find_if(binary_formats, [&](auto& f) { return bytes.starts_with(f.signature); });
  return found == binary_formats.end() ? nullptr : found;
}

const Format* language(std::string_view code) {
  const auto contains = [&](std::string_view word) { return code.find(word) != std::string_view::npos; };
  if (contains(".version") || contains(".entry ")) return nullptr;
  const auto* found = std::ranges::find_if(languages, contains, &Format::signature);
  return found == languages.end() ? nullptr : found;
}

/// One stray control character is a typing error. Many are not.
bool is_binary(std::string_view code) {
  constexpr std::size_t sample_bytes = 1024;
  constexpr std::ptrdiff_t most_strays = 8;
  const auto is_stray = [](char byte) { return is_control(byte) && byte != '\n' && byte != '\f'; };
  return std::ranges::count_if(code.substr(0, sample_bytes), is_stray) > most_strays;
}

}  // namespace

std::optional<Diagnostic> recognise_foreign_file(std::string_view bytes, const Source& source) {
  const auto error = [&](std::string message, std::string_view advice = {}) {
    return Diagnostic{
        .file = source.name(), .position = {1, 1}, .message = std::move(message), .suggestion = std::string(advice)};
  };
  const Format* format = binary_format(bytes);
  if (format == nullptr) format = language(source.code());
  if (format != nullptr) return error("this is " + std::string(format->name) + ", not PTX", format->advice);
  if (is_binary(source.code())) return error("this is a binary file, not PTX text");
  if (source.code().find_first_not_of(" \t\n\f") == std::string_view::npos) {
    return error(bytes.empty() ? "the file is empty" : "the file holds no PTX, only comments or blank lines");
  }
  return std::nullopt;
}

}  // namespace warpemu::frontend
