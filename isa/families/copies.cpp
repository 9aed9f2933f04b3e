// Asynchronous copies: by the thread, in bulk, and of a tensor's tiles.
#include "isa/families/families.hpp"
#include "isa/module.hpp"

namespace warpemu::isa::families {
namespace {

std::string_view reads_too_much(const Instruction& instruction) {
  const Operand& length = instruction.operands[3];
  const bool too_long = length.kind == Operand::Kind::immediate && length.value > instruction.operands[2].value;
  return too_long ? "it cannot read more bytes than it copies" : "";
}

// clang-format off
constexpr Page pages[] = {
    {.name = "cp.async",
     .help = "Starts to copy `size` bytes from global to shared memory. It reads only `length` of them, or none if `skip` "
             "is true, and fills the rest with zeros.",
     .example = "cp.async.ca.shared.global [%r1], [%rd1], 16;",
     .where = ".prefetch = .L2::64B .L2::128B .L2::256B; size: u32 constant 4 8 16; length: u32",
     .needs = "ptx 7.0 sm_80; .shared::cta: ptx 7.0; .prefetch: ptx 7.4; skip: ptx 7.5",
     .forms = {
         Form{"cp.async.ca.shared.global{.L2::cache_hint}{.prefetch} [to], [from], size{, length}{, policy}", "", "", Unit::load_store}.unless(reads_too_much),
         Form{"cp.async.cg.shared.global{.L2::cache_hint}{.prefetch} [to], [from], size{, length}{, policy}", "size: u32 constant 16", "", Unit::load_store}.unless(reads_too_much),
         {"cp.async.ca.shared.global{.L2::cache_hint}{.prefetch} [to], [from], size, {!}skip{, policy}", "skip: register", "", Unit::load_store},
         {"cp.async.cg.shared.global{.L2::cache_hint}{.prefetch} [to], [from], size, {!}skip{, policy}", "size: u32 constant 16; skip: register", "", Unit::load_store},
     }},
    {.name = "cp.async.commit_group",
     .help = "Gathers the thread's copies since the last commit into a group. Bulk copies have groups of their own.",
     .example = "cp.async.commit_group;",
     .forms = {{"cp.async{.bulk}.commit_group", "", "ptx 7.0 sm_80; .bulk: ptx 8.0 sm_90", Unit::load_store}}},
    {.name = "cp.async.wait_group",
     .help = "Waits until at most the thread's `n` newest groups are pending. `.wait_all` commits and waits for all; "
             "`.read` waits only until the sources have been read.",
     .example = "cp.async.wait_group 1;",
     .where = "n: u32 constant",
     .needs = "ptx 7.0 sm_80",
     .forms = {
         {"cp.async.wait_group n", "", "", Unit::load_store},
         {"cp.async.wait_all", "", "", Unit::load_store},
         {"cp.async.bulk.wait_group{.read} n", "", "ptx 8.0 sm_90", Unit::load_store},
     }},
    {.name = "cp.async.mbarrier.arrive",
     .help = "Arrives at an mbarrier once the thread's earlier copies are done. Unless `.noinc`, the arrival is added to "
             "those that the phase waits for.",
     .example = "cp.async.mbarrier.arrive.noinc.shared.b64 [%r1];",
     .forms = {{"cp.async.mbarrier.arrive{.noinc}{.shared}.b64 [a]", "", "ptx 7.0 sm_80", Unit::load_store}}},
    {.name = "cp.async.bulk",
     .help = "Starts to copy `size` bytes. A copy into shared memory counts its bytes off an mbarrier, in each block of "
             "`ctamask` if there is one; a copy into global memory joins a bulk group.",
     .example = "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%r1], [%rd1], 1024, [%r2];",
     .where = "size: u32 0..4294967280/16; mbar: shared::cluster; ctamask: u16 if .multicast::cluster",
     .needs = "ptx 8.0 sm_90",
     .forms = {
         {"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes{.multicast::cluster}{.L2::cache_hint} [to], [from], size, [mbar]{, ctamask}{, policy}", "", "", Unit::load_store},
         {"cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes{.L2::cache_hint} [to], [from], size, [mbar]{, policy}", "", "ptx 8.6", Unit::load_store},
         {"cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [to], [from], size, [mbar]", "", "", Unit::load_store},
         {"cp.async.bulk.global.shared::cta.bulk_group{.L2::cache_hint} [to], [from], size{, policy}", "", "", Unit::load_store},
         {"cp.async.bulk.prefetch.L2.global{.L2::cache_hint} [from], size{, policy}", "", "", Unit::load_store},
     }},
    {.name = "cp.reduce.async.bulk",
     .help = "Like `cp.async.bulk` out of shared memory, but combines each element with the one that is there.",
     .example = "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%rd1], [%r1], 1024;",
     .where = "size: u32 0..4294967280/16; mbar: shared::cluster",
     .needs = "ptx 8.0 sm_90",
     .forms = {
         {"cp.reduce.async.bulk.global.shared::cta.bulk_group{.L2::cache_hint}.add(.u32|.s32|.u64|.f32|.f64) [to], [from], size{, policy}", "", "", Unit::load_store},
         {"cp.reduce.async.bulk.global.shared::cta.bulk_group{.L2::cache_hint}.add.noftz(.f16|.bf16) [to], [from], size{, policy}", "", "", Unit::load_store},
         {"cp.reduce.async.bulk.global.shared::cta.bulk_group{.L2::cache_hint}(.min|.max)(.u32|.s32|.u64|.s64|.f16|.bf16) [to], [from], size{, policy}", "", "", Unit::load_store},
         {"cp.reduce.async.bulk.global.shared::cta.bulk_group{.L2::cache_hint}(.inc|.dec).u32 [to], [from], size{, policy}", "", "", Unit::load_store},
         {"cp.reduce.async.bulk.global.shared::cta.bulk_group{.L2::cache_hint}(.and|.or|.xor)(.b32|.b64) [to], [from], size{, policy}", "", "", Unit::load_store},
         {"cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add(.u32|.s32|.u64) [to], [from], size, [mbar]", "", "", Unit::load_store},
         {"cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes(.min|.max)(.u32|.s32) [to], [from], size, [mbar]", "", "", Unit::load_store},
         {"cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes(.inc|.dec).u32 [to], [from], size, [mbar]", "", "", Unit::load_store},
         {"cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes(.and|.or|.xor).b32 [to], [from], size, [mbar]", "", "", Unit::load_store},
     }},
    {.name = "cp.async.bulk.tensor",
     .help = "Starts to copy the box at the coordinates `at` of the tensor that `map` describes, to or from shared memory. "
             "Elements outside the tensor are filled in when read, and dropped when written.",
     .example = "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%r1], [%rd1, {%r2, %r3}], [%r4];",
     .where = ".dim = .1d .2d .3d .4d .5d; .op = .add .min .max .inc .dec .and .or .xor; map: generic; at: s32 x.dim; "
              "offsets: u16 x.dim-2; to, from, mbar: shared::cluster; ctamask: u16 if .multicast::cluster",
     .needs = "ptx 8.0 sm_90; .shared::cta .mbarrier::complete_tx::bytes: ptx 8.6",
     .forms = {
         {"cp.async.bulk.tensor.dim.shared::cluster.global{.tile}.mbarrier::complete_tx::bytes{.multicast::cluster}{.L2::cache_hint} [to], [map, at], [mbar]{, ctamask}{, policy}", "", "", Unit::load_store},
         {"cp.async.bulk.tensor.dim.shared::cluster.global.im2col.mbarrier::complete_tx::bytes{.multicast::cluster}{.L2::cache_hint} [to], [map, at], [mbar], offsets{, ctamask}{, policy}", ".dim = .3d .4d .5d", "", Unit::load_store},
         {"cp.async.bulk.tensor.dim.shared::cta.global{.tile}.mbarrier::complete_tx::bytes{.L2::cache_hint} [to], [map, at], [mbar]{, policy}", "", "", Unit::load_store},
         {"cp.async.bulk.tensor.dim.shared::cta.global.im2col.mbarrier::complete_tx::bytes{.L2::cache_hint} [to], [map, at], [mbar], offsets{, policy}", ".dim = .3d .4d .5d", "", Unit::load_store},
         {"cp.async.bulk.tensor.dim.global.shared::cta{.tile}.bulk_group{.L2::cache_hint} [map, at], [from]{, policy}", "", "", Unit::load_store},
         {"cp.async.bulk.tensor.dim.global.shared::cta.im2col_no_offs.bulk_group{.L2::cache_hint} [map, at], [from]{, policy}", ".dim = .3d .4d .5d", "", Unit::load_store},
         {"cp.reduce.async.bulk.tensor.dim.global.shared::cta.op{.tile}.bulk_group{.L2::cache_hint} [map, at], [from]{, policy}", "", "", Unit::load_store},
         {"cp.reduce.async.bulk.tensor.dim.global.shared::cta.op.im2col_no_offs.bulk_group{.L2::cache_hint} [map, at], [from]{, policy}", ".dim = .3d .4d .5d", "", Unit::load_store},
         {"cp.async.bulk.prefetch.tensor.dim.L2.global{.tile}{.L2::cache_hint} [map, at]{, policy}", "", "", Unit::load_store},
         {"cp.async.bulk.prefetch.tensor.dim.L2.global.im2col{.L2::cache_hint} [map, at], offsets{, policy}", ".dim = .3d .4d .5d", "", Unit::load_store},
     }},
    {.name = "tensormap.replace",
     .help = "Changes one field of a tensor map; `dimension` says which, where each dimension has one.",
     .example = "tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%r1], 0, %r2;",
     .where = ".space = .global .shared::cta; dimension: u32 constant 0..4",
     .needs = "ptx 8.3 sm_90a",
     .forms = {
         {"tensormap.replace.tile.global_address{.space}.b1024.b64 [map], value", "", "", Unit::load_store},
         {"tensormap.replace.tile.rank{.space}.b1024.b32 [map], value", "", "", Unit::load_store},
         {"tensormap.replace.tile(.box_dim|.global_dim|.element_stride){.space}.b1024.b32 [map], dimension, value", "", "", Unit::load_store},
         {"tensormap.replace.tile.global_stride{.space}.b1024.b64 [map], dimension, value", "", "", Unit::load_store},
         {"tensormap.replace.tile.elemtype{.space}.b1024.b32 [map], value", "value: constant 0..12", "", Unit::load_store},
         {"tensormap.replace.tile.interleave_layout{.space}.b1024.b32 [map], value", "value: constant 0..2", "", Unit::load_store},
         {"tensormap.replace.tile.swizzle_mode{.space}.b1024.b32 [map], value", "value: constant 0..3", "", Unit::load_store},
         {"tensormap.replace.tile.fill_mode{.space}.b1024.b32 [map], value", "value: constant 0..1", "", Unit::load_store},
     }},
    {.name = "tensormap.cp_fenceproxy",
     .help = "Copies a tensor map from shared to global memory, ready for tensor copies to use.",
     .example = "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%rd1], [%r1], 128;",
     .forms = {
         {"tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.scope.sync.aligned [to], [from], size",
          "size: u32 constant 128", "ptx 8.3 sm_90", Unit::load_store},
     }},
};
// clang-format on

}  // namespace

constinit const Family copies = {"Asynchronous copies", pages};

}  // namespace warpemu::isa::families
