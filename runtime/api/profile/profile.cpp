#include "runtime/api/profile/profile.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "runtime/api/cpp_names.hpp"

namespace warpemu::internal::profile {
namespace {

class Lines {
 public:
  Line& at(const SourcePlace& place) {
    return lines_.try_emplace({place.file, place.line}, Line{.place = place}).first->second;
  }

  [[nodiscard]] std::vector<Line> in_order() && {
    std::vector<Line> lines;
    for (auto& [key, line] : lines_) lines.push_back(std::move(line));
    return lines;
  }

 private:
  std::map<std::pair<std::string, std::uint32_t>, Line> lines_;
};

/// Code from the compiler's headers counts for the user's line that it was inlined into.
SourcePlace source_of(const isa::Module& module, const emulator::Site& site) {
  const std::vector<SourcePlace> places = emulator::source_places(module, site);
  const auto found = std::ranges::find_if(places, emulator::is_users);
  return found != places.end() ? *found : places.empty() ? SourcePlace{} : places.back();
}

void sort_into_lines(Kernel& kernel) {
  Lines ptx_lines;
  Lines source_lines;
  for (const emulator::FunctionCounts& function : kernel.counts.functions) {
    for (std::size_t index = 0; index < function.instructions.size(); ++index) {
      const Counts& counts = function.instructions[index];
      const emulator::Site site{function.source, &function.source->body[index]};
      const SourcePlace source = source_of(*kernel.counts.module, site);
      Line& line = ptx_lines.at({site.function->unit, site.instruction->position.line});
      if (line.sites.empty()) line.source = source;
      line.sites.push_back(site);
      line.counts += counts;
      if (source.line != 0) source_lines.at(source).counts += counts;
      kernel.mix[static_cast<std::size_t>(site.instruction->form->unit)] += counts[Counter::warp_instructions];
    }
  }
  kernel.ptx_lines = std::move(ptx_lines).in_order();
  kernel.source_lines = std::move(source_lines).in_order();
}

}  // namespace

Profile analyse(std::vector<emulator::KernelCounts> kernels, const isa::DeviceProfile& device, const Texts& texts) {
  Profile profile{device, texts};
  for (emulator::KernelCounts& counts : kernels) {
    Kernel& kernel = profile.kernels.emplace_back(Kernel{.counts = std::move(counts)});
    kernel.name = readable_name(kernel.counts.kernel->name);
    sort_into_lines(kernel);
    kernel.occupancy = emulator::occupancy_of(kernel.counts.largest_launch.needs, device);
    kernel.least = emulator::least_time(kernel.counts, device);
    kernel.worst_lines = find_worst_lines(kernel, device);
    kernel.advice = advise(kernel, device);
  }
  std::ranges::stable_sort(profile.kernels, std::greater(), [](const Kernel& kernel) { return kernel.least.seconds; });
  return profile;
}

}  // namespace warpemu::internal::profile
