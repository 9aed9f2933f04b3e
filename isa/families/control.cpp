// Branches, calls, and instructions that act on the machine rather than on data.
#include "isa/families/families.hpp"

namespace warpemu::isa::families {
namespace {

// clang-format off
constexpr Page pages[] = {
    {.name = "bra",
     .help = "Continues at a label. Under a guard, the lanes of a warp may part ways; `.uni` promises that they do not.",
     .example = "@%p1 bra DONE;",
     .forms = {{"bra{.uni} target", "target: label", "", Unit::control}}},
    {.name = "brx.idx",
     .help = "Continues at the label that `index` picks from a `.branchtargets` list.",
     .example = "brx.idx %r1, cases;",
     .forms = {{"brx.idx{.uni} index, list", "index: u32; list: targets", "ptx 6.0 sm_30", Unit::control}}},
    {.name = "call",
     .help = "Calls a function. A call through a register ends with a `.callprototype` or a `.calltargets` list, and "
             "needs PTX 2.1 and sm_20.",
     .example = "call (%r2), twice, (%r1);",
     .forms = {{"call{.uni} {(results), }function{, (arguments)}{, prototype}", "", "", Unit::control}}},
    {.name = "ret",
     .help = "Returns from a function. In a kernel it ends the thread.",
     .example = "ret;",
     .forms = {{"ret{.uni}", "", "", Unit::control}}},
    {.name = "exit",
     .help = "Ends the thread. Barriers no longer wait for it.",
     .example = "exit;",
     .forms = {{"exit", "", "", Unit::control}}},
    {.name = "trap",
     .help = "Stops the launch with an error.",
     .example = "@%p1 trap;",
     .forms = {{"trap", "", "", Unit::control}}},
    {.name = "brkpt",
     .help = "Stops at a breakpoint.",
     .example = "brkpt;",
     .forms = {{"brkpt", "", "sm_11", Unit::control}}},
    {.name = "nanosleep",
     .help = "Lets other threads run, for about `t` nanoseconds.",
     .example = "nanosleep.u32 100;",
     .forms = {{"nanosleep.u32 t", "", "ptx 6.2 sm_70", Unit::control}}},
    {.name = "pmevent",
     .help = "Signals one event, or a mask of them, to a GPU's performance counters. It changes no result.",
     .example = "pmevent 1;",
     .forms = {
         {"pmevent a", "a: u32 constant 0..15", "ptx 1.4", Unit::control},
         {"pmevent.mask a", "a: u32 constant 0..65535", "ptx 3.0 sm_20", Unit::control},
     }},
    {.name = "setmaxnreg",
     .help = "Raises or lowers the registers that each thread of a warp group owns. It changes no result.",
     .example = "setmaxnreg.dec.sync.aligned.u32 40;",
     .forms = {{"setmaxnreg(.inc|.dec).sync.aligned.u32 count", "count: constant 24..256/8", "ptx 8.0 sm_90a", Unit::control}}},
    {.name = "griddepcontrol",
     .help = "Lets dependent grids start early, or waits until the grids that this one depends on are done.",
     .example = "griddepcontrol.wait;",
     .forms = {{"griddepcontrol(.launch_dependents|.wait)", "", "ptx 7.8 sm_90", Unit::control}}},
};
// clang-format on

}  // namespace

constinit const Family control = {"Control flow and the machine", pages};

}  // namespace warpemu::isa::families
