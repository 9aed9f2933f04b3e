#include "runtime/api/profile/wording.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <numeric>
#include <ranges>

#include <fmt/core.h>

#include "runtime/api/messages.hpp"

namespace warpemu::internal::profile {
namespace {

using enum Counter;

constexpr std::size_t most_ranges_shown = 6;
constexpr std::size_t most_busiest_shown = 3;
constexpr std::size_t longest_whole_name = 60;

void append(std::string& list, std::string_view item) { list.append(list.empty() ? "" : ", ").append(item); }

/// The indices of `values`, that of the largest first.
template <class Values>
std::vector<std::size_t> ranking(const Values& values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return values[index]; });
  return order;
}

std::string launches_of(const emulator::KernelCounts& counts) {
  const emulator::LaunchSize& size = counts.largest_launch;
  const std::string shape =
      fmt::format("grid {} and block {}", emulator::label_extent(size.grid), emulator::label_extent(size.block));
  if (counts.launches == 1) return "1, with " + shape;
  return fmt::format("{}, with {} in all; the largest has {}", grouped(counts.launches), many(counts.blocks, "block"),
                     shape);
}

std::string mix_of(const Kernel& kernel) {
  std::string text;
  for (const std::size_t unit : ranking(kernel.mix)) {
    const double percent = 100 * ratio(kernel.mix[unit], kernel.counts.total[warp_instructions]);
    std::string name(unit_names[unit]);
    std::ranges::replace(name, '_', name == "load_store" ? '/' : ' ');
    if (percent >= 0.5) append(text, fmt::format("{} {:.0f}%", name, percent));
  }
  return text;
}

/// Lines that follow each other among those with instructions make one range.
std::string unreached_of(const std::vector<Line>& lines) {
  std::string text;
  const std::string* file = nullptr;
  auto next = lines.begin();
  for (std::size_t ranges = 0;; ++ranges) {
    const auto first = std::find_if_not(next, lines.end(), std::mem_fn(&Line::is_reached));
    if (first == lines.end()) return text;
    if (ranges == most_ranges_shown) return text + " and more";
    const SourcePlace& place = first->place;
    next = std::find_if(first, lines.end(),
                        [&](const Line& line) { return line.is_reached() || line.place.file != place.file; });
    append(text, file != nullptr && *file == place.file ? std::to_string(place.line) : label_of(place));
    if (next - first > 1) text += fmt::format("-{}", next[-1].place.line);
    file = &place.file;
  }
}

/// Of the source. In PTX, all lines of a loop would tie.
std::string busiest_of(const Kernel& kernel) {
  std::vector<std::uint64_t> warps;
  for (const Line& line : kernel.source_lines) warps.push_back(line.counts[warp_instructions]);
  std::string text;
  for (const std::size_t index : ranking(warps) | std::views::take(most_busiest_shown)) {
    const double percent = 100 * ratio(warps[index], kernel.counts.total[warp_instructions]);
    if (percent >= 5) append(text, fmt::format("{} {:.0f}%", label_of(kernel.source_lines[index].place), percent));
  }
  return text;
}

std::string requests_of(std::uint64_t requests, std::uint64_t sectors) {
  if (requests == 0) return {};
  return fmt::format("{}, {} ({:.1f} a request)", many(requests, "request"), many(sectors, "sector"),
                     ratio(sectors, requests));
}

std::string hit_rates_of(const emulator::Traffic& traffic) {
  std::string text;
  for (const auto& [name, reads] :
       {std::pair("L1", traffic.l1), {"read-only", traffic.read_only}, {"L2", traffic.l2}}) {
    const std::uint64_t all = reads.hits + reads.misses;
    if (all != 0) append(text, fmt::format("{} {:.1f}%", name, 100 * ratio(reads.hits, all)));
  }
  return text;
}

std::string least_time_of(const emulator::LeastTime& least) {
  const std::size_t next = ranking(least.seconds_by_limit)[1];
  return fmt::format("{}, bound by {}; next is {} at {}", duration(least.seconds), title_of(least.binding),
                     title_of(static_cast<emulator::Limit>(next)), duration(least.seconds_by_limit[next]));
}

std::string when(std::uint64_t count, const std::string& text) { return count != 0 ? text : ""; }

std::vector<Fact> without_blanks(std::vector<Fact> facts) {
  std::erase_if(facts, [](const Fact& fact) { return fact.text.empty(); });
  return facts;
}

}  // namespace

std::string grouped(std::uint64_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string many(std::uint64_t count, std::string_view noun) {
  const bool hisses = noun.ends_with("ch") || noun.ends_with('s');
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : hisses ? "es" : "s");
}

std::string duration(double seconds) {
  double amount = seconds * 1e9;
  for (const std::string_view unit : {"ns", "us", "ms"}) {
    if (amount < 999.5) return fmt::format("{:.{}f} {}", amount, amount < 10 ? 2 : amount < 100 ? 1 : 0, unit);
    amount /= 1000;
  }
  return fmt::format("{:.2f} s", amount);
}

std::string_view title_of(emulator::Limit limit) {
  constexpr std::array<std::string_view, emulator::limit_names.size()> titles = {
      "issue width",  "integer units", "f32 units", "f64 units",    "special function units", "load/store units",
      "tensor cores", "shared memory", "atomics",   "L2 bandwidth", "memory bandwidth"};
  return titles[static_cast<std::size_t>(limit)];
}

std::string describe(const isa::DeviceProfile& device) {
  return fmt::format("{}: {} at {} MHz", device.name, many(device.multiprocessors, "multiprocessor"), device.clock_mhz);
}

std::string short_name(const Kernel& kernel) {
  const std::string& name = kernel.name;
  if (name.size() <= longest_whole_name) return name;
  const std::size_t arguments = name.find('<');
  const std::size_t scope = name.rfind("::", arguments);
  const std::size_t start = scope != std::string::npos ? scope + 2 : 0;
  return abridge(name.substr(start, arguments - start)) + (arguments != std::string::npos ? "<...>" : "");
}

std::string label_of(const SourcePlace& place) {
  std::error_code error;
  const std::string folder = std::filesystem::current_path(error).string() + '/';
  const bool is_inside = !error && place.file.starts_with(folder);
  return fmt::format("{}:{}", place.file.substr(is_inside ? folder.size() : 0), place.line);
}

std::vector<Fact> counted_facts(const Kernel& kernel) {
  const Counts& total = kernel.counts.total;
  return without_blanks({
      {"launches", launches_of(kernel.counts)},
      {"instructions",
       fmt::format("{} by warps, {} by threads; {:.1f} of 32 lanes active", grouped(total[warp_instructions]),
                   grouped(total[thread_instructions]), ratio(total[thread_instructions], total[warp_instructions]))},
      {"mix", mix_of(kernel)},
      {"busiest lines", busiest_of(kernel)},
      {"branches", when(total[branches],
                        fmt::format("{}, {} divergent", grouped(total[branches]), grouped(total[divergent_branches])))},
      {"global loads", requests_of(total[global_load_requests], total[global_load_sectors])},
      {"global stores", requests_of(total[global_store_requests], total[global_store_sectors])},
      {"global atomics", requests_of(total[global_atomic_requests], total[global_atomic_sectors])},
      {"local memory", requests_of(total[local_requests], total[local_sectors])},
      {"shared memory", when(total[shared_requests], fmt::format("{}, {}, {}", many(total[shared_requests], "request"),
                                                                 many(total[shared_passes], "pass"),
                                                                 many(total[bank_conflicts], "bank conflict")))},
      {"contention",
       when(total[atomic_operations], fmt::format("{}, {} within a warp", many(total[atomic_operations], "atomic"),
                                                  many(total[atomic_collisions], "collision")))},
      {"child launches", when(total[child_launches], grouped(total[child_launches]))},
      {"never reached", unreached_of(kernel.source_lines.empty() ? kernel.ptx_lines : kernel.source_lines)},
  });
}

std::vector<Fact> estimated_facts(const Kernel& kernel) {
  const emulator::KernelCounts& counts = kernel.counts;
  return without_blanks({
      {"registers", fmt::format("{} a thread", counts.registers) +
                        when(counts.spill_slots, fmt::format(", and {} spilled", counts.spill_slots))},
      {"spill traffic",
       when(counts.spill_slots, fmt::format("{} loaded, {} stored", many(counts.total[spill_load_bytes], "byte"),
                                            grouped(counts.total[spill_store_bytes])))},
      {"occupancy", fmt::format("{:.0f}% at most, limited by {}", kernel.occupancy.percent, kernel.occupancy.limiters)},
      {"cache hits", hit_rates_of(counts.traffic)},
      {"least time", least_time_of(kernel.least)},
  });
}

}  // namespace warpemu::internal::profile
