// The read-only special registers.
#pragma once

#include <cstdint>

namespace warpemu::isa {

/// Named as in PTX. An operand's `value` picks the component of a vector (x, y, z, w as 0 to 3), or the number in
/// `%envregN`, `%pmN`, `%pmN_64` and `%reserved_smem_offset_N`.
// clang-format off
enum class Special : std::uint8_t {
  tid, ntid, ctaid, nctaid, laneid, warpid, nwarpid, smid, nsmid, gridid, warp_size,
  lanemask_eq, lanemask_le, lanemask_lt, lanemask_ge, lanemask_gt,
  is_explicit_cluster, clusterid, nclusterid, cluster_ctaid, cluster_nctaid, cluster_ctarank, cluster_nctarank,
  clock, clock_hi, clock64, globaltimer, globaltimer_lo, globaltimer_hi, pm, pm_64, envreg,
  total_smem_size, aggr_smem_size, dynamic_smem_size,
  reserved_smem_offset_begin, reserved_smem_offset_end, reserved_smem_offset_cap, reserved_smem_offset,
  current_graph_exec,
};
// clang-format on

}  // namespace warpemu::isa
