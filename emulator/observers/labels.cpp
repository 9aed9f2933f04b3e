#include "emulator/observers/labels.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include <cxxabi.h>
#include <fmt/core.h>

#include "emulator/scheduler/scheduler.hpp"

namespace warpemu::emulator {

std::string demangle(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  return plain ? plain.get() : name;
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

std::string label_point(const isa::Extent& point) { return fmt::format("({},{},{})", point[0], point[1], point[2]); }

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
