// The profile as JSON. docs/profiling.md describes the format.
#include <utility>

#include <fmt/core.h>

#include "emulator/observers/profiler/requests.hpp"
#include "runtime/api/json_text.hpp"
#include "runtime/api/profile/wording.hpp"

namespace warpemu::internal::profile {
namespace {

using emulator::json_string;

constexpr unsigned format_version = 1;

/// The members of an object, without its braces.
template <class Names, class Values>
std::string members(const Names& names, const Values& values, bool keeps_zeros = true) {
  std::string json;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (keeps_zeros || values[i] != 0)
      json += fmt::format(R"({}"{}":{})", json.empty() ? "" : ",", names[i], values[i]);
  }
  return json;
}

std::string json_of_line(const Line& line) {
  return fmt::format(
      "\n"
      R"({{"file":{},"line":{},{}"counts":{{{}}}}})",
      json_string(line.place.file), line.place.line,
      line.sites.empty() ? "" : fmt::format(R"("source":{},)", json_of_place(line.source)),
      members(emulator::counter_names, line.counts.values, false));
}

std::string json_of_hotspot(const Hotspot& hotspot) {
  return fmt::format(
      "\n"
      R"({{"ptx":{},"source":{},"instruction":{},"problem":"{}","evidence":{},"advice":{}}})",
      json_of_place(hotspot.ptx), json_of_place(hotspot.source), json_string(hotspot.instruction), hotspot.problem,
      json_string(hotspot.evidence), json_string(hotspot.advice));
}

std::string json_of_cache(const emulator::CacheReads& reads) {
  const std::uint64_t all = reads.hits + reads.misses;
  return fmt::format(R"({{"hits":{},"misses":{},"hit_rate":{}}})", reads.hits, reads.misses,
                     all != 0 ? fmt::format("{}", ratio(reads.hits, all)) : "null");
}

std::string json_of_estimates(const Kernel& kernel) {
  const emulator::Traffic& traffic = kernel.counts.traffic;
  const emulator::LeastTime& least = kernel.least;
  return fmt::format(R"({{"registers":{},"spilled_registers":{},"occupancy_percent":{},"occupancy_limited_by":{},)"
                     R"("l1":{},"read_only":{},"l2":{},"memory_bytes":{},"atomics_in_series":{},"flops":{},)"
                     R"("least_seconds":{},"bound_by":"{}","seconds_by_limit":{{{}}}}})",
                     kernel.counts.registers, kernel.counts.spill_slots, kernel.occupancy.percent,
                     json_string(kernel.occupancy.limiters), json_of_cache(traffic.l1),
                     json_of_cache(traffic.read_only), json_of_cache(traffic.l2),
                     traffic.memory_sectors * emulator::sector_bytes, traffic.atomics_in_series, least.flops,
                     least.seconds, emulator::limit_names[static_cast<std::size_t>(least.binding)],
                     members(emulator::limit_names, least.seconds_by_limit));
}

std::string json_of_kernel(const Kernel& kernel) {
  const emulator::KernelCounts& counts = kernel.counts;
  const emulator::LaunchSize& largest = counts.largest_launch;
  std::vector<SourcePlace> unreached;
  for (const Line& line : kernel.ptx_lines) {
    if (!line.is_reached()) unreached.push_back(line.place);
  }
  return fmt::format(
      "\n"
      R"({{"name":{},"symbol":{},"launches":{},"blocks":{},"warps":{},"threads":{},)"
      R"("largest_launch":{{"grid":{},"block":{},"shared_bytes":{}}},"counts":{{{}}},"active_lanes":{},"mix":{{{}}},)"
      R"("estimates":{},"advice":{},"worst_lines":{},"never_reached":{},"ptx_lines":{},"source_lines":{}}})",
      json_string(kernel.name), json_string(counts.kernel->name), counts.launches, counts.blocks, counts.warps,
      counts.threads, json_of_point(largest.grid), json_of_point(largest.block), largest.needs.shared_bytes,
      members(emulator::counter_names, counts.total.values),
      ratio(counts.total[Counter::thread_instructions], counts.total[Counter::warp_instructions]),
      members(unit_names, kernel.mix), json_of_estimates(kernel), json_array(kernel.advice, json_string),
      json_array(kernel.worst_lines, json_of_hotspot), json_array(unreached, json_of_place),
      json_array(kernel.ptx_lines, json_of_line), json_array(kernel.source_lines, json_of_line));
}

}  // namespace

std::string to_json(const Profile& profile) {
  const isa::DeviceProfile& device = profile.device;
  return fmt::format(
      R"({{"version":{},"device":{{"name":{},"multiprocessors":{},"clock_mhz":{}}},"kernels":{},"estimated_timeline":{}}})"
      "\n",
      format_version, json_string(device.name), device.multiprocessors, device.clock_mhz,
      json_array(profile.kernels, json_of_kernel), timeline_as_json(profile));
}

}  // namespace warpemu::internal::profile
