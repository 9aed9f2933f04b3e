// Finds the lines that waste most, by what their waste would cost one multiprocessor in cycles.
#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "emulator/facts.hpp"
#include "emulator/observers/profiler/requests.hpp"
#include "frontend/frontend.hpp"
#include "isa/hardware.hpp"
#include "runtime/api/profile/idle_lanes.hpp"
#include "runtime/api/profile/wording.hpp"

namespace warpemu::internal::profile {
namespace {

using enum Counter;

constexpr std::size_t most_lines = 3;
/// Of the kernel's least time. Below it, advice would be noise.
constexpr double least_share = 0.02;

double real(std::uint64_t count) { return static_cast<double>(count); }

/// In cycles of one multiprocessor.
struct Prices {
  double sector;
  double divergent_branch;
  double collision;
  /// An atomic on global memory that is alone at its address in its warp, but not among warps.
  double contended_atomic;
};

struct Problem {
  std::string_view name;
  double (*cycles)(const Counts& counts, const Prices& prices);
  std::string (*evidence)(const Counts& counts);
  std::string_view advice;
};

/// The bank conflicts, if lanes at one address are their main cause. Padding would not help against those.
std::uint64_t passes_of_collisions(const Counts& counts) {
  return counts[atomic_collisions] >= counts[bank_conflicts] / 2 ? counts[bank_conflicts] : 0;
}

constexpr auto problems = std::to_array<Problem>({
    {"uncoalesced",
     [](const Counts& counts, const Prices& prices) { return real(counts[excess_sectors]) * prices.sector; },
     [](const Counts& counts) {
       return fmt::format("{:.1f} sectors a request, of which {:.1f} could be saved",
                          ratio(counts.global_sectors(), counts.global_requests()),
                          ratio(counts[excess_sectors], counts.global_requests()));
     },
     "Let neighbouring lanes use neighbouring, aligned addresses, or reorder the data through shared memory."},
    {"bank_conflicts",
     [](const Counts& counts, const Prices& /*prices*/) {
       return real(counts[bank_conflicts] - passes_of_collisions(counts));
     },
     [](const Counts& counts) {
       return fmt::format("{}: {:.1f} passes a request, where {:.1f} would do",
                          many(counts[bank_conflicts], "bank conflict"),
                          ratio(counts[shared_passes], counts[shared_requests]),
                          ratio(counts[shared_passes] - counts[bank_conflicts], counts[shared_requests]));
     },
     "Pad each row of the shared array by an element, or by a bank if that is wider; or read along the rows."},
    {"atomic_contention",
     [](const Counts& counts, const Prices& prices) {
       const std::uint64_t in_global_memory = counts[global_atomic_requests] != 0 ? counts[atomic_collisions] : 0;
       return real(passes_of_collisions(counts)) + real(in_global_memory) * prices.collision;
     },
     [](const Counts& counts) {
       return fmt::format("{} of {} have the address of an earlier lane", grouped(counts[atomic_collisions]),
                          many(counts[atomic_operations], "atomic"));
     },
     "Combine the values within each warp or block first, or spread them over several copies of the counter."},
    {"atomic_contention",
     [](const Counts& counts, const Prices& prices) {
       if (counts[global_atomic_requests] == 0) return 0.0;
       return real(counts[atomic_operations] - counts[atomic_collisions]) * prices.contended_atomic;
     },
     [](const Counts& counts) {
       return fmt::format("{} on global memory, where warps queue for one address",
                          many(counts[atomic_operations], "atomic"));
     },
     "Combine the values within each block first, or spread them over several copies of the counter."},
    {"divergence",
     [](const Counts& counts, const Prices& prices) {
       return real(counts[divergent_branches]) * prices.divergent_branch;
     },
     [](const Counts& counts) {
       return fmt::format("{} of {} split a warp", grouped(counts[divergent_branches]),
                          many(counts[branches], "branch"));
     },
     "Give the lanes of a warp work of the same kind and length, or choose between short alternatives with selp."},
    {"spills",
     [](const Counts& counts, const Prices& /*prices*/) {
       return real(counts.spill_bytes()) / emulator::cache_line_bytes;
     },
     [](const Counts& counts) {
       return fmt::format("{} of spill traffic, by estimate", many(counts.spill_bytes(), "byte"));
     },
     "Keep fewer values alive at once, or allow more registers a thread."},
    {"local_memory",
     [](const Counts& counts, const Prices& /*prices*/) {
       return real(counts[local_sectors]) / emulator::sectors_per_line;
     },
     [](const Counts& counts) {
       return fmt::format("{} of local memory in {}", many(counts[local_sectors], "sector"),
                          many(counts[local_requests], "request"));
     },
     "Index small arrays by constants, so that they can live in registers."},
});

/// Of all busy multiprocessors together.
double cycles_in(double seconds, const Kernel& kernel, const isa::DeviceProfile& device) {
  return seconds * device.clock_mhz * 1e6 * emulator::busy_multiprocessors(kernel.counts, device);
}

/// Whether the atomics on one address bind. With fewer of those, it is the number of all.
bool is_contended(const Kernel& kernel, const isa::DeviceProfile& device) {
  const emulator::Traffic& traffic = kernel.counts.traffic;
  const isa::Hardware::Atomics& rates = device.hardware->atomics;
  return kernel.least.binding == emulator::Limit::atomics &&
         real(traffic.atomics_in_series) * rates.cycles_for_one_address * rates.distinct_per_cycle >
             real(traffic.atomics);
}

Prices prices_for(const Kernel& kernel, const isa::DeviceProfile& device) {
  const isa::Hardware& hardware = *device.hardware;
  const Counts& total = kernel.counts.total;
  const double if_whole = real(total[thread_instructions]) / ratio(kernel.counts.threads, kernel.counts.warps);
  const double idle_cycles = std::max(real(total[warp_instructions]) - if_whole, 0.0) / hardware.units.issued_warps;
  const double atomic = cycles_in(kernel.least.seconds_for(emulator::Limit::atomics), kernel, device) /
                        std::max(real(kernel.counts.traffic.atomics), 1.0);
  return {.sector = real(emulator::sector_bytes) * device.multiprocessors / hardware.caches.l2_bytes_per_cycle,
          .divergent_branch = idle_cycles / std::max(real(total[divergent_branches]), 1.0),
          .collision = atomic,
          .contended_atomic = is_contended(kernel, device) ? atomic : 0};
}

/// One problem on one line of the source, however often the compiler has copied it, or else of the PTX.
struct Waste {
  const Problem* problem = nullptr;
  Counts counts;
  double cycles = 0;
  /// Its worst instruction.
  const Line* line = nullptr;
  emulator::Site site;
  double cycles_of_site = 0;
};

const Counts& counts_at(const std::map<const isa::Function*, const Counts*>& firsts, const emulator::Site& site) {
  return firsts.at(site.function)[site.instruction - site.function->body.data()];
}

std::vector<Waste> find_wastes(const Kernel& kernel, Prices prices, const isa::DeviceProfile& device) {
  const std::map<const isa::Instruction*, double> idle = blame_idle_lanes(kernel.counts);
  std::map<const isa::Function*, const Counts*> firsts;
  for (const emulator::FunctionCounts& function : kernel.counts.functions) {
    firsts[function.source] = function.instructions.data();
  }
  std::map<std::tuple<std::string_view, std::uint32_t, const Problem*>, Waste> found;
  for (const Line& line : kernel.ptx_lines) {
    const SourcePlace& place = line.source.line != 0 ? line.source : line.place;
    for (const emulator::Site& site : line.sites) {
      const Counts& counts = counts_at(firsts, site);
      if (const auto own = idle.find(site.instruction); own != idle.end()) {
        prices.divergent_branch = own->second / device.hardware->units.issued_warps / real(counts[divergent_branches]);
      }
      for (const Problem& problem : problems) {
        const double cycles = problem.cycles(counts, prices);
        if (cycles == 0) continue;
        Waste& waste = found[{place.file, place.line, &problem}];
        waste.counts += counts;
        waste.cycles += cycles;
        if (cycles > waste.cycles_of_site) waste = {&problem, waste.counts, waste.cycles, &line, site, cycles};
      }
    }
  }
  std::vector<Waste> wastes;
  for (const auto& [key, waste] : found) wastes.push_back(waste);
  std::ranges::stable_sort(wastes, std::greater(), &Waste::cycles);
  return wastes;
}

}  // namespace

std::vector<Hotspot> find_worst_lines(const Kernel& kernel, const isa::DeviceProfile& device) {
  const emulator::KernelCounts& counts = kernel.counts;
  const Prices prices = prices_for(kernel, device);
  const double cycles = cycles_in(kernel.least.seconds, kernel, device);
  std::vector<Hotspot> worst;
  std::set<const Line*> named;
  for (const Waste& waste : find_wastes(kernel, prices, device)) {
    if (worst.size() == most_lines) break;
    // A problem that is spread thinly over many lines still counts.
    const double in_all = std::max(waste.cycles, waste.problem->cycles(counts.total, prices));
    if (in_all < least_share * cycles || !named.insert(waste.line).second) continue;
    worst.push_back({waste.line->place, waste.line->source,
                     frontend::print_instruction(*counts.module, *waste.site.function, *waste.site.instruction),
                     waste.problem->name, waste.problem->evidence(waste.counts), waste.problem->advice});
  }
  return worst;
}

std::vector<std::string> advise(const Kernel& kernel, const isa::DeviceProfile& device) {
  const emulator::KernelCounts& counts = kernel.counts;
  const std::uint64_t blocks = emulator::volume(counts.largest_launch.grid);
  const std::uint32_t threads = counts.largest_launch.needs.threads;
  std::vector<std::string> advice;
  if (blocks < device.multiprocessors) {
    advice.push_back(fmt::format("A grid of {} leaves {} of the {} multiprocessors idle.", many(blocks, "block"),
                                 device.multiprocessors - blocks, device.multiprocessors));
  } else if (kernel.occupancy.percent < 50) {
    advice.push_back(
        fmt::format("Occupancy is low, being limited by {}, so waits for memory may show: see 'warpemu occupancy'.",
                    kernel.occupancy.limiters));
  }
  if (ratio(counts.threads, counts.warps) < 0.9 * emulator::warp_size && threads % emulator::warp_size != 0) {
    advice.push_back(
        fmt::format("A block of {} leaves lanes idle: make it a multiple of 32.", many(threads, "thread")));
  }
  const emulator::Traffic& traffic = counts.traffic;
  if (is_contended(kernel, device)) {
    advice.push_back(fmt::format("Of {} on global memory, about {} go to one address, one after another.",
                                 many(traffic.atomics, "atomic"), grouped(traffic.atomics_in_series)));
  }
  return advice;
}

}  // namespace warpemu::internal::profile
