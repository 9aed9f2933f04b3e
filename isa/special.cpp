#include "isa/special.hpp"

#include <array>
#include <charconv>
#include <cstddef>

namespace warpemu::isa {
namespace {

using enum Type;

// In the order of `Special`.
constexpr auto specials = std::to_array<SpecialFacts>({
    {"%tid", u32, 10, 10, "The thread's place in its block.", true},
    {"%ntid", u32, 10, 10, "The shape of a block, in threads.", true},
    {"%ctaid", u32, 10, 10, "The block's place in the grid.", true},
    {"%nctaid", u32, 10, 10, "The shape of the grid, in blocks.", true},
    {"%laneid", u32, 13, 10, "The thread's lane in its warp."},
    {"%warpid", u32, 13, 10, "The warp's number."},
    {"%nwarpid", u32, 20, 20, "A bound on `%warpid`."},
    {"%smid", u32, 13, 10, "The multiprocessor that runs the thread."},
    {"%nsmid", u32, 20, 20, "A bound on `%smid`."},
    {"%gridid", u64, 10, 10, "The launch's serial number."},
    {"WARP_SZ", u32, 10, 10, "The number of lanes in a warp: 32."},
    {"%lanemask_eq", u32, 20, 20, "The bit of this lane."},
    {"%lanemask_le", u32, 20, 20, "The bits of this lane and those below it."},
    {"%lanemask_lt", u32, 20, 20, "The bits of the lanes below this one."},
    {"%lanemask_ge", u32, 20, 20, "The bits of this lane and those above it."},
    {"%lanemask_gt", u32, 20, 20, "The bits of the lanes above this one."},
    {"%is_explicit_cluster", pred, 78, 90, "Whether the launch gave a cluster shape."},
    {"%clusterid", u32, 78, 90, "The cluster's place in the grid.", true},
    {"%nclusterid", u32, 78, 90, "The shape of the grid, in clusters.", true},
    {"%cluster_ctaid", u32, 78, 90, "The block's place in its cluster.", true},
    {"%cluster_nctaid", u32, 78, 90, "The shape of a cluster, in blocks.", true},
    {"%cluster_ctarank", u32, 78, 90, "The block's rank in its cluster."},
    {"%cluster_nctarank", u32, 78, 90, "The number of blocks in a cluster."},
    {"%clock", u32, 10, 10, "The low half of `%clock64`."},
    {"%clock_hi", u32, 50, 20, "The high half of `%clock64`."},
    {"%clock64", u64, 20, 20, "A count of cycles."},
    {"%globaltimer", u64, 31, 30, "A count of nanoseconds."},
    {"%globaltimer_lo", u32, 31, 30, "The low half of `%globaltimer`."},
    {"%globaltimer_hi", u32, 31, 30, "The high half of `%globaltimer`."},
    {"%pm#", u32, 13, 10, "A performance counter.", false, 8},
    {"%pm#_64", u64, 40, 50, "A performance counter of 64 bits.", false, 8},
    {"%envreg#", b32, 21, 10, "A value that the driver sets for the launch.", false, 32},
    {"%total_smem_size", u32, 41, 20, "The block's static and dynamic shared memory, in bytes."},
    {"%aggr_smem_size", u32, 81, 90, "`%total_smem_size` with the reserved part."},
    {"%dynamic_smem_size", u32, 41, 20, "The dynamic shared memory that the launch asked for, in bytes."},
    {"%reserved_smem_offset_begin", b32, 76, 80, "Where the reserved part of shared memory begins."},
    {"%reserved_smem_offset_end", b32, 76, 80, "Where the reserved part of shared memory ends."},
    {"%reserved_smem_offset_cap", b32, 76, 80, "The size of the reserved part of shared memory."},
    {"%reserved_smem_offset_#", b32, 76, 80, "An offset in the reserved part of shared memory.", false, 2},
    {"%current_graph_exec", u64, 80, 50, "The device graph that is running, or zero."},
});
static_assert(specials.size() == static_cast<std::size_t>(Special::current_graph_exec) + 1);

/// The number that `name` has in the place of the register's `#`; zero when a plain name matches.
std::optional<unsigned> number_in(std::string_view name, const SpecialFacts& facts) {
  if (facts.count == 1) return name == facts.name ? std::optional(0U) : std::nullopt;
  const std::size_t mark = facts.name.find('#');
  const std::string_view suffix = facts.name.substr(mark + 1);
  if (name.size() < facts.name.size() || !name.starts_with(facts.name.substr(0, mark)) || !name.ends_with(suffix)) {
    return std::nullopt;
  }
  const std::string_view digits = name.substr(mark, name.size() - mark - suffix.size());
  if (digits.size() > 1 && digits.front() == '0') return std::nullopt;
  unsigned number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc{} || end != digits.end() || number >= facts.count) return std::nullopt;
  return number;
}

}  // namespace

std::span<const SpecialFacts> special_registers() { return specials; }
const SpecialFacts& facts_of(Special special) { return specials[static_cast<std::size_t>(special)]; }

std::optional<SpecialName> special_named(std::string_view name) {
  for (std::size_t i = 0; i < specials.size(); ++i) {
    if (const auto number = number_in(name, specials[i])) return SpecialName{static_cast<Special>(i), *number};
  }
  return std::nullopt;
}

}  // namespace warpemu::isa
