#include "runtime/debugger/terminal/sources.hpp"

#include <filesystem>
#include <ranges>

#include <fmt/core.h>

#include "emulator/observers/labels.hpp"
#include "frontend/source/decoding.hpp"
#include "runtime/api/input_file.hpp"
#include "runtime/api/messages.hpp"

namespace warpemu::debugger {
namespace {

namespace fs = std::filesystem;

constexpr unsigned largest_source_mib = 64;
/// A generated file may be one line.
constexpr std::size_t longest_line = 400;

bool is_compilers_header(std::string_view path) {
  const bool is_installed = path.starts_with("/usr/") || path.find("/targets/") != path.npos;
  return (is_installed && path.find("/include/") != path.npos) || path.ends_with("<prelude>");
}

std::vector<std::string> split_into_lines(std::string_view text) {
  std::vector<std::string> lines;
  bool is_new = true;
  for (const char c : text) {
    if (std::exchange(is_new, c == '\n')) lines.emplace_back();
    std::string& line = lines.back();
    if (c == '\n' || (line.size() > longest_line && line.ends_with("..."))) continue;
    if (line.size() >= longest_line && !frontend::continues_character(c)) {
      line += "...";
    } else {
      line += internal::printable({&c, 1});
    }
  }
  return lines;
}

}  // namespace

std::string label_place(const Place& place) {
  return fmt::format("{}:{}", internal::abridge(fs::path(place.file).filename().string()), place.line);
}

Place ptx_place(const Site& site) {
  const std::vector<isa::Instruction>& body = site.function->body;
  if (site.instruction != nullptr) return {site.function->unit, site.instruction->position.line};
  return {site.function->unit, body.empty() ? site.function->position.line : body.back().position.line};
}

std::vector<Place> own_places(const isa::Module& module, const Site& site) {
  std::vector<Place> places;
  for (emulator::SourcePlace& place : emulator::source_places(module, site)) {
    if (!is_compilers_header(place.file)) places.insert(places.begin(), {std::move(place.file), place.line});
  }
  return places;
}

/// A source that has moved is looked for beside the PTX.
std::string Sources::read(const std::string& file) const {
  if (const auto ptx = session_.texts().find(file); ptx != session_.texts().end()) return ptx->second;
  const fs::path folder = fs::path(session_.module().name).parent_path();
  for (const fs::path& path : {fs::path(file), folder / file, folder / fs::path(file).filename()}) {
    std::error_code error;
    try {
      if (fs::is_regular_file(path, error)) return internal::read_file(path, largest_source_mib);
    } catch (const InputError&) {
      continue;
    }
  }
  return {};
}

const std::vector<std::string>& Sources::lines_of(const std::string& file) {
  const auto [lines, is_new] = files_.try_emplace(file);
  if (is_new) lines->second = split_into_lines(frontend::decode_text(read(file)));
  return lines->second;
}

std::optional<std::string> Sources::text_at(const Place& place) {
  const std::vector<std::string>& lines = lines_of(place.file);
  return place.line >= 1 && place.line <= lines.size() ? std::optional(lines[place.line - 1]) : std::nullopt;
}

}  // namespace warpemu::debugger
