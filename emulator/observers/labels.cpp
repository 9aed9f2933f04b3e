#include "emulator/observers/labels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <memory>

#include <cxxabi.h>
#include <fmt/core.h>

#include "emulator/scheduler/scheduler.hpp"

namespace warpemu::emulator {
namespace {

/// Takes the first character off `text`. A byte that is no part of valid UTF-8 stands for itself, as in Latin-1.
char32_t take_character(std::string_view& text) {
  constexpr std::array<char32_t, 5> least_by_length{0, 0, 0x80, 0x800, 0x1'0000};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  bool is_valid = length >= 2 && length <= 4 && length <= text.size();
  char32_t character = lead & 0x7fU >> length;
  for (std::size_t i = 1; is_valid && i < length; ++i) {
    is_valid = (text[i] & 0xc0) == 0x80;
    character = character << 6 | (text[i] & 0x3f);
  }
  is_valid =
      is_valid && character >= least_by_length[length] && character <= 0x10'ffff && character >> 11 != 0xd800 >> 11;
  text.remove_prefix(is_valid ? length : 1);
  return is_valid ? character : lead;
}

}  // namespace

std::string demangle(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  return plain ? plain.get() : name;
}

/// Plain ASCII, whatever bytes a name has.
std::string json_string(std::string_view text) {
  std::string json = "\"";
  while (!text.empty()) {
    const std::uint32_t c = take_character(text);
    if (c > 0xffff) {
      json += fmt::format("\\u{:04x}\\u{:04x}", 0xd800 + ((c - 0x1'0000) >> 10), 0xdc00 + (c & 0x3ff));
    } else if (c < ' ' || c > '~' || c == '"' || c == '\\') {
      json += fmt::format("\\u{:04x}", c);
    } else {
      json += static_cast<char>(c);
    }
  }
  return json + '"';
}

std::vector<SourcePlace> source_places(const isa::Module& module, const Site& site) {
  std::vector<SourcePlace> places;
  if (site.instruction == nullptr) return places;
  for (isa::SourceLine source = site.instruction->source;;
       source = site.function->inlined_calls[source.inlined_at - 1]) {
    const auto file = module.source_files.find(source.file);
    if (source.line != 0 && file != module.source_files.end()) places.push_back({file->second, source.line});
    if (source.inlined_at == 0) return places;
  }
}

bool is_users(const SourcePlace& place) {
  constexpr std::array<std::string_view, 5> foreign{"/usr/include/", "/targets/", "/bin/../include/", "/lib/clang/",
                                                    "/cuda/include/"};
  return place.line != 0 && std::ranges::none_of(foreign, [&](std::string_view part) {
           return place.file.find(part) != std::string::npos;
         });
}

std::string label_extent(const isa::Extent& extent) {
  if (extent[2] != 1) return fmt::format("{},{},{}", extent[0], extent[1], extent[2]);
  return extent[1] != 1 ? fmt::format("{},{}", extent[0], extent[1]) : std::to_string(extent[0]);
}

std::string label_stream(std::uint64_t stream) {
  if (stream == Scheduler::tail_stream) return "tail launch";
  return stream == no_stream ? "no stream" : fmt::format("stream {}", stream);
}

const std::string& Names::readable(std::string_view name) {
  auto found = known_.find(name);
  if (found == known_.end()) found = known_.emplace(name, demangle(std::string(name))).first;
  return found->second;
}

}  // namespace warpemu::emulator
