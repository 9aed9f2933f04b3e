// Barriers, fences and the mbarrier objects in shared memory.
#include "isa/families/families.hpp"

namespace warpemu::isa::families {
namespace {

// clang-format off
constexpr Page pages[] = {
    {.name = "bar",
     .help = "Barrier `a` of the block, for `b` threads or else all of them. `.sync` waits, `.arrive` does not, and `.red` "
             "also combines a predicate over the threads. All lanes of a warp must run the same `bar`.",
     .example = "bar.sync 0;\nbar.red.popc.u32 %r1, 1, %p1;",
     .where = "a: u32 0..15; b: u32 0..4294967264/32",
     .needs = ".cta: ptx 7.8 sm_20; b: ptx 2.0",
     .forms = {
         {"bar{.cta}.sync a{, b}", "", "", Unit::control},
         {"bar{.cta}.arrive a, b", "b: u32 32..4294967264/32", "ptx 2.0 sm_20", Unit::control},
         {"bar{.cta}.red.popc.u32 d, a{, b}, {!}c", "", "ptx 2.0 sm_20", Unit::control},
         {"bar{.cta}.red(.and|.or).pred p, a{, b}, {!}c", "", "ptx 2.0 sm_20", Unit::control},
     }},
    {.name = "bar.warp.sync",
     .help = "Waits for the lanes of the mask, on whatever branch they are.",
     .example = "bar.warp.sync 0xffffffff;",
     .forms = {{"bar.warp.sync membermask", "membermask: u32", "ptx 6.0 sm_30", Unit::control}}},
    {.name = "barrier",
     .help = "Like `bar`, except that without `.aligned` the lanes of a warp may arrive from different branches.",
     .example = "barrier.sync 1, 64;",
     .where = "a: u32 0..15; b: u32 0..4294967264/32",
     .needs = "ptx 6.0 sm_30; .cta: ptx 7.8",
     .forms = {
         {"barrier{.cta}.sync{.aligned} a{, b}", "", "", Unit::control},
         {"barrier{.cta}.arrive{.aligned} a, b", "b: u32 32..4294967264/32", "", Unit::control},
         {"barrier{.cta}.red.popc{.aligned}.u32 d, a{, b}, {!}c", "", "", Unit::control},
         {"barrier{.cta}.red(.and|.or){.aligned}.pred p, a{, b}, {!}c", "", "", Unit::control},
     }},
    {.name = "barrier.cluster",
     .help = "The barrier of a cluster: `.wait` returns once every thread of every block has arrived.",
     .example = "barrier.cluster.arrive;\nbarrier.cluster.wait;",
     .needs = "ptx 7.8 sm_90; .release|.relaxed|.acquire: ptx 8.0",
     .forms = {
         {"barrier.cluster.arrive{.release|.relaxed}{.aligned}", "", "", Unit::control},
         {"barrier.cluster.wait{.acquire}{.aligned}", "", "", Unit::control},
     }},
    {.name = "membar",
     .help = "Orders this thread's memory accesses, as the block, the GPU or the whole system sees them.",
     .example = "membar.gl;",
     .forms = {
         {"membar(.cta|.gl|.sys)", "", "ptx 1.4; .sys: ptx 2.0 sm_20", Unit::load_store},
         {"membar.proxy.alias", "", "ptx 7.5 sm_60", Unit::load_store},
     }},
    {.name = "fence",
     .help = "Orders this thread's memory accesses as a scope sees them. A `.proxy` fence orders them with accesses made "
             "by another route, such as an asynchronous copy.",
     .example = "fence.acq_rel.gpu;",
     .forms = {
         {"fence{.sc|.acq_rel|.acquire|.release}.scope", "", "ptx 6.0 sm_70", Unit::load_store},
         {"fence.acquire.sync_restrict::shared::cluster.cluster", "", "ptx 8.6 sm_90", Unit::load_store},
         {"fence.release.sync_restrict::shared::cta.cluster", "", "ptx 8.6 sm_90", Unit::load_store},
         {"fence.mbarrier_init.release.cluster", "", "ptx 8.0 sm_90", Unit::load_store},
         {"fence.proxy.alias", "", "ptx 7.5 sm_70", Unit::load_store},
         {"fence.proxy.async{.global|.shared::cta|.shared::cluster}", "", "ptx 8.0 sm_90", Unit::load_store},
         {"fence.proxy.async::generic.acquire.sync_restrict::shared::cluster.cluster", "", "ptx 8.6 sm_90", Unit::load_store},
         {"fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster", "", "ptx 8.6 sm_90", Unit::load_store},
         {"fence.proxy.tensormap::generic.release.scope", "", "ptx 8.3 sm_90", Unit::load_store},
         {"fence.proxy.tensormap::generic.acquire.scope [a], size", "size: u32 constant 128", "ptx 8.3 sm_90", Unit::load_store},
     }},
    {.name = "mbarrier.init",
     .help = "Makes a barrier in shared memory, each of whose phases takes `count` arrivals.",
     .example = "mbarrier.init.shared.b64 [%r1], 128;",
     .forms = {{"mbarrier.init{.shared}.b64 [a], count", "count: u32", "ptx 7.0 sm_80", Unit::load_store}}},
    {.name = "mbarrier.inval",
     .help = "Ends the life of a barrier, so that its memory can be used again.",
     .example = "mbarrier.inval.shared.b64 [%r1];",
     .forms = {{"mbarrier.inval{.shared}.b64 [a]", "", "ptx 7.0 sm_80", Unit::load_store}}},
    {.name = "mbarrier.expect_tx",
     .help = "Adds to the bytes that the current phase waits for; `.complete_tx` counts them off.",
     .example = "mbarrier.expect_tx.shared.b64 [%r1], 1024;",
     .forms = {
         {"mbarrier(.expect_tx|.complete_tx){.relaxed.scope}{.shared|.shared::cluster}.b64 [a], bytes",
          ".scope = .cta .cluster; bytes: u32", "ptx 8.0 sm_90", Unit::load_store},
     }},
    {.name = "mbarrier.arrive",
     .help = "Arrives at a barrier `count` times, or once, and gives a state to wait on. `.arrive_drop` also lowers the "
             "count of all later phases. `.expect_tx` first adds to the bytes that the phase waits for.",
     .example = "mbarrier.arrive.shared.b64 %rd1, [%r1];",
     .where = ".arrive = .arrive .arrive_drop; .sem = .release .relaxed; .scope = .cta .cluster; d: u64 sink; "
              "count: u32 1..4294967295; bytes: u32",
     .needs = "ptx 7.0 sm_80; .sem|.shared::cluster: ptx 8.0; .relaxed: ptx 8.6 sm_90; .expect_tx: ptx 8.0 sm_90",
     .forms = {
         {"mbarrier.arrive{.sem.scope}{.shared}.b64 d, [a]{, count}", "", "count: ptx 7.8 sm_90", Unit::load_store},
         {"mbarrier.arrive{.sem.scope}.shared::cluster.b64 _, [a]{, count}", "", "", Unit::load_store},
         {"mbarrier.arrive.expect_tx{.sem.scope}{.shared}.b64 d, [a], bytes", "", "", Unit::load_store},
         {"mbarrier.arrive.expect_tx{.sem.scope}.shared::cluster.b64 _, [a], bytes", "", "", Unit::load_store},
         {"mbarrier.arrive.noComplete{.release.cta}{.shared}.b64 d, [a], count", "", "", Unit::load_store},
     }},
    {.name = "mbarrier.test_wait",
     .help = "Whether the phase of a state, or of a parity, is complete. `.try_wait` may wait a while before it says no.",
     .example = "mbarrier.try_wait.parity.shared.b64 %p1, [%r1], 0;",
     .where = ".sem = .acquire .relaxed; .scope = .cta .cluster; state: u64; parity: u32 0..1; nanoseconds: u32",
     .needs = "ptx 7.0 sm_80; .parity: ptx 7.1; .try_wait: ptx 7.8 sm_90; .sem: ptx 8.0; .relaxed: ptx 8.6 sm_90",
     .forms = {
         {"mbarrier.test_wait{.sem.scope}{.shared}.b64 p, [a], state", "", "", Unit::load_store},
         {"mbarrier.test_wait.parity{.sem.scope}{.shared}.b64 p, [a], parity", "", "", Unit::load_store},
         {"mbarrier.try_wait{.sem.scope}{.shared}.b64 p, [a], state{, nanoseconds}", "", "", Unit::load_store},
         {"mbarrier.try_wait.parity{.sem.scope}{.shared}.b64 p, [a], parity{, nanoseconds}", "", "", Unit::load_store},
     }},
    {.name = "mbarrier.pending_count",
     .help = "The arrivals that were still due just before the `.noComplete` arrival that gave a state.",
     .example = "mbarrier.pending_count.b64 %r1, %rd1;",
     .forms = {{"mbarrier.pending_count.b64 d, state", "d: u32; state: u64", "ptx 7.0 sm_80", Unit::integer}}},
};
// clang-format on

}  // namespace

constinit const Family barriers = {"Barriers and fences", pages};

}  // namespace warpemu::isa::families
