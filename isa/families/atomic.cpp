// Atomic updates of memory. isa/computation.hpp declares their arithmetic.
#include "isa/families/families.hpp"
#include "isa/module.hpp"

namespace warpemu::isa::families {
namespace {

std::string_view hint_in_shared(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const bool is_shared = modifiers.space == Space::shared || modifiers.space == Space::shared_cluster;
  return is_shared && modifiers.has("L2::cache_hint") ? ".L2::cache_hint is for global memory" : "";
}

std::string_view bad_multimem(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  if (modifiers.has("weak") && (modifiers.has("relaxed") || modifiers.has("acquire") || modifiers.has("release"))) {
    return ".weak takes no other ordering";
  }
  if (modifiers.type() == Type::f64 && modifiers.vector > 1) return "it takes no vector of .f64";
  const unsigned bits = modifiers.vector * bits_of(modifiers.type());
  return bits < 32 || bits > 128 ? "it moves 32, 64 or 128 bits" : "";
}

// clang-format off
constexpr Page pages[] = {
    {.name = "atom",
     .help = "Updates memory in one indivisible step, and gives the old value. `.inc` and `.dec` wrap at `b`; `.cas` "
             "stores `c` if the old value equals `b`. A vector is atomic element by element.",
     .example = "atom.global.add.u32 %r1, [%rd1], 1;\natom.shared.cas.b32 %r2, [%r1], 0, 1;",
     .where = ".sem = .relaxed .acquire .release .acq_rel; .space = .global .shared .shared::cluster; d: sink vector; b: vector",
     .needs = "ptx 1.1 sm_11; generic: ptx 2.0 sm_20; .shared: ptx 1.2 sm_12; .b64|.u64: ptx 1.2 sm_12; "
              ".shared .b64|.u64: ptx 2.0 sm_20; .scope: ptx 5.0 sm_60; .sem: ptx 6.0 sm_70",
     .forms = {
         Form{"atom{.sem}{.scope}{.space}.add{.L2::cache_hint}(.u32|.s32|.u64|.f32|.f64) d, [a], b{, policy}", "", ".f32: ptx 2.0 sm_20; .f64: ptx 5.0 sm_60", Unit::load_store}.unless(hint_in_shared),
         Form{"atom{.sem}{.scope}{.space}(.min|.max){.L2::cache_hint}(.u32|.s32|.u64|.s64) d, [a], b{, policy}", "", ".u64|.s64: ptx 3.1 sm_32", Unit::load_store}.unless(hint_in_shared),
         Form{"atom{.sem}{.scope}{.space}(.inc|.dec){.L2::cache_hint}.u32 d, [a], b{, policy}", "", "", Unit::load_store}.unless(hint_in_shared),
         Form{"atom{.sem}{.scope}{.space}(.and|.or|.xor){.L2::cache_hint}(.b32|.b64) d, [a], b{, policy}", "", ".b64: ptx 3.1 sm_32", Unit::load_store}.unless(hint_in_shared),
         Form{"atom{.sem}{.scope}{.space}.exch{.L2::cache_hint}(.b32|.b64|.b128) d, [a], b{, policy}", "", ".b128: ptx 8.3 sm_90; .b128 .sys: ptx 8.4", Unit::load_store}.unless(hint_in_shared),
         {"atom{.sem}{.scope}{.space}.cas(.b16|.b32|.b64|.b128) d, [a], b, c", "", ".b16: ptx 6.3 sm_70; .b128: ptx 8.3 sm_90; .b128 .sys: ptx 8.4", Unit::load_store},
         Form{"atom{.sem}{.scope}{.space}.add.noftz{.L2::cache_hint}(.f16|.f16x2|.bf16|.bf16x2) d, [a], b{, policy}", "",
              ".f16x2: ptx 6.2 sm_60; .f16: ptx 6.3 sm_70; .bf16|.bf16x2: ptx 7.8 sm_90", Unit::load_store}.unless(hint_in_shared),
         {"atom{.sem}{.scope}{.global}.add{.L2::cache_hint}(.v2|.v4).f32 d, [a], b{, policy}", "", "ptx 8.1 sm_90", Unit::load_store},
         {"atom{.sem}{.scope}{.global}(.add|.min|.max).noftz{.L2::cache_hint}(.v2|.v4|.v8)(.f16|.bf16) d, [a], b{, policy}", "", "ptx 8.1 sm_90", Unit::load_store},
         {"atom{.sem}{.scope}{.global}(.add|.min|.max).noftz{.L2::cache_hint}(.v2|.v4)(.f16x2|.bf16x2) d, [a], b{, policy}", "", "ptx 8.1 sm_90", Unit::load_store},
     }},
    {.name = "red",
     .help = "Updates memory in one indivisible step, like `atom` without a result.",
     .example = "red.global.add.f32 [%rd1], %f1;",
     .where = ".sem = .relaxed .release; .space = .global .shared .shared::cluster; b: vector",
     .needs = "ptx 1.2 sm_11; generic: ptx 2.0 sm_20; .shared|.u64: sm_12; .shared .u64: ptx 2.0 sm_20; "
              ".scope: ptx 5.0 sm_60; .sem: ptx 6.0 sm_70",
     .forms = {
         Form{"red{.sem}{.scope}{.space}.add{.L2::cache_hint}(.u32|.s32|.u64|.f32|.f64) [a], b{, policy}", "", ".f32: ptx 2.0 sm_20; .f64: ptx 5.0 sm_60", Unit::load_store}.unless(hint_in_shared),
         Form{"red{.sem}{.scope}{.space}(.min|.max){.L2::cache_hint}(.u32|.s32|.u64|.s64) [a], b{, policy}", "", ".u64|.s64: ptx 3.1 sm_32", Unit::load_store}.unless(hint_in_shared),
         Form{"red{.sem}{.scope}{.space}(.inc|.dec){.L2::cache_hint}.u32 [a], b{, policy}", "", "", Unit::load_store}.unless(hint_in_shared),
         Form{"red{.sem}{.scope}{.space}(.and|.or|.xor){.L2::cache_hint}(.b32|.b64) [a], b{, policy}", "", ".b64: ptx 3.1 sm_32", Unit::load_store}.unless(hint_in_shared),
         Form{"red{.sem}{.scope}{.space}.add.noftz{.L2::cache_hint}(.f16|.f16x2|.bf16|.bf16x2) [a], b{, policy}", "",
              ".f16x2: ptx 6.2 sm_60; .f16: ptx 6.3 sm_70; .bf16|.bf16x2: ptx 7.8 sm_90", Unit::load_store}.unless(hint_in_shared),
         {"red{.sem}{.scope}{.global}.add{.L2::cache_hint}(.v2|.v4).f32 [a], b{, policy}", "", "ptx 8.1 sm_90", Unit::load_store},
         {"red{.sem}{.scope}{.global}(.add|.min|.max).noftz{.L2::cache_hint}(.v2|.v4|.v8)(.f16|.bf16) [a], b{, policy}", "", "ptx 8.1 sm_90", Unit::load_store},
         {"red{.sem}{.scope}{.global}(.add|.min|.max).noftz{.L2::cache_hint}(.v2|.v4)(.f16x2|.bf16x2) [a], b{, policy}", "", "ptx 8.1 sm_90", Unit::load_store},
     }},
    {.name = "red.async",
     .help = "Updates the shared memory of a block in the cluster, and counts the bytes off an mbarrier there.",
     .example = "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%r1], %r2, [%r3];",
     .needs = "ptx 8.1 sm_90",
     .forms = {
         {"red.async.relaxed.cluster{.shared::cluster}.mbarrier::complete_tx::bytes.add(.u32|.s32|.u64|.s64) [a], b, [mbar]", "", "", Unit::load_store},
         {"red.async.relaxed.cluster{.shared::cluster}.mbarrier::complete_tx::bytes(.min|.max)(.u32|.s32) [a], b, [mbar]", "", "", Unit::load_store},
         {"red.async.relaxed.cluster{.shared::cluster}.mbarrier::complete_tx::bytes(.inc|.dec).u32 [a], b, [mbar]", "", "", Unit::load_store},
         {"red.async.relaxed.cluster{.shared::cluster}.mbarrier::complete_tx::bytes(.and|.or|.xor).b32 [a], b, [mbar]", "", "", Unit::load_store},
     }},
    {.name = "multimem.ld_reduce",
     .help = "Loads from the copies of a location on several GPUs, and combines the values.",
     .example = "multimem.ld_reduce.global.add.u32 %r1, [%rd1];",
     .where = ".sem = .relaxed .acquire; .vec = .v2 .v4 .v8; .half = .f16 .f16x2 .bf16 .bf16x2; d: vector",
     .needs = "ptx 8.1 sm_90; .acc::f32: ptx 8.2",
     .forms = {
         Form{"multimem.ld_reduce{.weak}{.sem.scope}{.global}.add{.vec}(.f32|.f64) d, [a]", "", "", Unit::load_store}.unless(bad_multimem),
         Form{"multimem.ld_reduce{.weak}{.sem.scope}{.global}.add{.acc::f32}{.vec}.half d, [a]", "", "", Unit::load_store}.unless(bad_multimem),
         Form{"multimem.ld_reduce{.weak}{.sem.scope}{.global}(.min|.max){.vec}.half d, [a]", "", "", Unit::load_store}.unless(bad_multimem),
         Form{"multimem.ld_reduce{.weak}{.sem.scope}{.global}.add(.u32|.s32|.u64) d, [a]", "", "", Unit::load_store}.unless(bad_multimem),
         Form{"multimem.ld_reduce{.weak}{.sem.scope}{.global}(.min|.max)(.u32|.s32|.u64|.s64) d, [a]", "", "", Unit::load_store}.unless(bad_multimem),
         Form{"multimem.ld_reduce{.weak}{.sem.scope}{.global}(.and|.or|.xor)(.b32|.b64) d, [a]", "", "", Unit::load_store}.unless(bad_multimem),
     }},
    {.name = "multimem.st",
     .help = "Stores to the copies of a location on several GPUs.",
     .example = "multimem.st.global.b32 [%rd1], %r1;",
     .where = ".sem = .relaxed .release; b: vector",
     .needs = "ptx 8.1 sm_90",
     .forms = {
         Form{"multimem.st{.weak}{.sem.scope}{.global}(.b32|.b64|.u32|.u64|.s32|.s64) [a], b", "", "", Unit::load_store}.unless(bad_multimem),
         Form{"multimem.st{.weak}{.sem.scope}{.global}{.v2|.v4|.v8}(.f16|.f16x2|.bf16|.bf16x2|.f32|.f64) [a], b", "", "", Unit::load_store}.unless(bad_multimem),
     }},
    {.name = "multimem.red",
     .help = "Updates the copies of a location on several GPUs.",
     .example = "multimem.red.global.add.u32 [%rd1], %r1;",
     .where = ".sem = .relaxed .release; b: vector",
     .needs = "ptx 8.1 sm_90",
     .forms = {
         Form{"multimem.red{.sem.scope}{.global}.add{.v2|.v4|.v8}(.f16|.f16x2|.bf16|.bf16x2|.f32|.f64) [a], b", "", "", Unit::load_store}.unless(bad_multimem),
         {"multimem.red{.sem.scope}{.global}.add(.u32|.s32|.u64) [a], b", "", "", Unit::load_store},
         {"multimem.red{.sem.scope}{.global}(.min|.max)(.u32|.s32|.u64|.s64) [a], b", "", "", Unit::load_store},
         {"multimem.red{.sem.scope}{.global}(.and|.or|.xor)(.b32|.b64) [a], b", "", "", Unit::load_store},
     }},
};
// clang-format on

}  // namespace

constinit const Family atomic = {"Atomics", pages};

}  // namespace warpemu::isa::families
