// warpemu's additions to PTX. The front end expands them to calls of CUDA's device runtime, so no engine sees them.
#include "isa/families/families.hpp"

namespace warpemu::isa::families {
namespace {

// clang-format off
constexpr Page pages[] = {
    {.name = "launch",
     .help = "Launches a child grid, as `kernel<<<grid, block, shared, stream>>>(arguments)` does in CUDA. `grid` and "
             "`block` are a number, `{x, y}` or `{x, y, z}`. An argument is a register, a constant or a `.param` "
             "variable. `status` gets CUDA's error code, which is 0 for success. A `.tail` launch starts when this grid "
             "and its other children are done; a `.fire_and_forget` launch waits for nothing.",
     .example = "launch child, %r1, 256, (%rd1, 1.5);\n@%p1 launch (%r2), child, {%r1, 4}, {16, 16}, 0, %rd2, (%rd1, %f1);",
     .where = "status: u32; grid, block, shared: u32 special; stream: u64",
     .needs = "ptx 3.1 sm_35",
     .forms = {
         {"launch {(status), }kernel, grid, block{, shared{, stream}}{, (arguments)}", "", "", Unit::control},
         {"launch(.tail|.fire_and_forget) {(status), }kernel, grid, block{, shared}{, (arguments)}", "", "", Unit::control},
     }},
    {.name = "launch.wait",
     .help = "Waits for the grids that this block has launched, as `cudaDeviceSynchronize()` did in a kernel before "
             "sm_90. warpemu allows it on later targets too. A module that waits cannot use `.tail` or "
             "`.fire_and_forget`.",
     .example = "launch.wait;",
     .where = "status: u32",
     .needs = "ptx 3.1 sm_35",
     .forms = {{"launch.wait {(status)}", "", "", Unit::control}}},
};
// clang-format on

}  // namespace

constinit const Family launches = {"Nested launches: warpemu's additions to PTX", pages};

}  // namespace warpemu::isa::families
