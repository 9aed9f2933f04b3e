// Moves, loads and stores.
#include "isa/families/families.hpp"
#include "isa/module.hpp"

namespace warpemu::isa::families {
namespace {

bool has_cache_policy(const Modifiers& modifiers) {
  return std::ranges::any_of(
      modifiers.words, [](std::string_view word) { return word.starts_with("L1::") || word.starts_with("L2::"); });
}

/// What `mov`, `ld` and `st` all refuse.
std::string_view bad_access(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const unsigned bits = modifiers.vector * bits_of(modifiers.type());
  if (bits == 256 && instruction.form->mnemonic != "mov")
    return "accesses of 256 bits need sm_100, and are unsupported";
  if (bits > 128) return "a vector holds at most 128 bits";
  if (has_cache_policy(modifiers) && modifiers.space != Space::global && modifiers.space != Space::generic) {
    return "the .L1:: and .L2:: modifiers are for global memory";
  }
  return {};
}

// clang-format off
constexpr Page pages[] = {
    {.name = "mov",
     .help = "Copies a register, a constant, a special register, or the address of a variable or function. With braces "
             "it packs parts into a wider value or unpacks them, lowest bits first.",
     .example = "mov.u32 %r1, %tid.x;\nmov.b64 %rd1, {%r1, %r2};",
     .needs = ".b128: ptx 8.3 sm_70",
     .forms = {
         {"mov.type d, a", ".type = .pred .b16 .b32 .b64 .b128 .u16 .u32 .u64 .s16 .s32 .s64 .f32 .f64; a: special symbol", "", Unit::integer},
         {"mov(.b16|.b32|.b64|.b128) d, a", "a: parts", "", Unit::integer},
         {"mov(.b16|.b32|.b64|.b128) d, a", "d: parts; a: special symbol", "", Unit::integer},
         Form{"mov(.v2|.v4).type d, a", ".type = .b16 .b32 .b64 .u16 .u32 .u64 .s16 .s32 .s64 .f32 .f64; d, a: vector", "", Unit::integer}.unless(bad_access),
     }},
    {.name = "ld",
     .help = "Loads from memory. Without a state space the address is generic. A narrow value is extended to fill its "
             "register. `.nc` promises that nothing writes the data while the kernel runs; the cache modifiers are hints.",
     .example = "ld.global.f32 %f1, [%rd1+4];\nld.shared.v2.u32 {%r2, %r3}, [%r1];",
     .where = ".type = .b8 .b16 .b32 .b64 .b128 .u8 .u16 .u32 .u64 .s8 .s16 .s32 .s64 .f32 .f64; .vec = .v2 .v4 .v8; "
              ".ss = .const .global .local .param .param::entry .param::func .shared .shared::cluster; "
              ".coherent = .global .shared .shared::cluster; .cop = .ca .cg .cs .lu .cv; "
              ".evict = .L1::evict_normal .L1::evict_unchanged .L1::evict_first .L1::evict_last .L1::no_allocate; "
              ".prefetch = .L2::64B .L2::128B .L2::256B; d: wider vector",
     .needs = "generic: ptx 2.0 sm_20; .cop: ptx 2.0 sm_20; .weak|.scope: ptx 6.0 sm_70; .evict: ptx 7.4 sm_70; "
              ".prefetch: ptx 7.4 sm_75; .L2::256B: sm_80; .b128: ptx 8.3 sm_70; .b128 .sys: ptx 8.4; "
              ".param::entry|.param::func: ptx 8.3",
     .forms = {
         Form{"ld{.weak}{.ss}{.cop}{.L2::cache_hint}{.prefetch}{.vec}.type d, [a]{, policy}", "", "", Unit::load_store}.unless(bad_access),
         Form{"ld{.weak}{.global}.evict{.L2::cache_hint}{.prefetch}{.vec}.type d, [a]{, policy}", "", "", Unit::load_store}.unless(bad_access),
         Form{"ld.global{.ca|.cg|.cs|.evict}.nc{.L2::cache_hint}{.prefetch}{.vec}.type d, [a]{, policy}", "", "ptx 3.1 sm_32", Unit::load_store}.unless(bad_access),
         Form{"ld.volatile{.coherent}{.prefetch}{.vec}.type d, [a]", "", "ptx 1.1", Unit::load_store}.unless(bad_access),
         Form{"ld(.relaxed|.acquire).scope{.coherent}{.evict}{.L2::cache_hint}{.prefetch}{.vec}.type d, [a]{, policy}", "", "", Unit::load_store}.unless(bad_access),
         {"ld.mmio.relaxed.sys{.global}.type d, [a]", "", "ptx 8.2 sm_70", Unit::load_store},
     }},
    {.name = "ldu",
     .help = "Loads read-only global data from an address that is the same in every lane.",
     .example = "ldu.global.f32 %f1, [%rd1];",
     .forms = {
         Form{"ldu{.global}{.v2|.v4}.type d, [a]",
              ".type = .b8 .b16 .b32 .b64 .b128 .u8 .u16 .u32 .u64 .s8 .s16 .s32 .s64 .f32 .f64; d: wider vector",
              "ptx 2.0 sm_20; .b128: ptx 8.3 sm_70", Unit::load_store}.unless(bad_access),
     }},
    {.name = "st",
     .help = "Stores to memory. Without a state space the address is generic. Of a wider register, the low bits are stored.",
     .example = "st.global.f32 [%rd1], %f1;",
     .where = ".type = .b8 .b16 .b32 .b64 .b128 .u8 .u16 .u32 .u64 .s8 .s16 .s32 .s64 .f32 .f64; .vec = .v2 .v4 .v8; "
              ".ss = .global .local .param .param::func .shared .shared::cluster; "
              ".coherent = .global .shared .shared::cluster; .cop = .wb .cg .cs .wt; "
              ".evict = .L1::evict_normal .L1::evict_unchanged .L1::evict_first .L1::evict_last .L1::no_allocate; "
              "b: wider vector",
     .needs = "generic: ptx 2.0 sm_20; .cop: ptx 2.0 sm_20; .weak|.scope: ptx 6.0 sm_70; .evict: ptx 7.4 sm_70; "
              ".b128: ptx 8.3 sm_70; .b128 .sys: ptx 8.4; .param::func: ptx 8.3",
     .forms = {
         Form{"st{.weak}{.ss}{.cop|.evict}{.L2::cache_hint}{.vec}.type [a], b{, policy}", "", "", Unit::load_store}.unless(bad_access),
         Form{"st.volatile{.coherent}{.vec}.type [a], b", "", "ptx 1.1", Unit::load_store}.unless(bad_access),
         Form{"st(.relaxed|.release).scope{.coherent}{.evict}{.L2::cache_hint}{.vec}.type [a], b{, policy}", "", "", Unit::load_store}.unless(bad_access),
         {"st.mmio.relaxed.sys{.global}.type [a], b", "", "ptx 8.2 sm_70", Unit::load_store},
     }},
    {.name = "st.async",
     .help = "Stores to the shared memory of a block in the cluster, and counts the bytes off an mbarrier there.",
     .example = "st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%r1], %r2, [%r3];",
     .where = ".type = .b32 .b64 .u32 .u64 .s32 .s64 .f32 .f64; b: vector",
     .needs = "ptx 8.1 sm_90",
     .forms = {
         Form{"st.async{.weak|.cluster}{.shared::cluster}.mbarrier::complete_tx::bytes{.v2|.v4}.type [a], b, [mbar]", "", "", Unit::load_store}.unless(bad_access),
         Form{"st.async{.weak}.shared.mbarrier::complete_tx::bytes{.v2|.v4}.type [a], b, [mbar]", "", "", Unit::load_store}.unless(bad_access),
     }},
};
// clang-format on

}  // namespace

constinit const Family memory = {"Moves, loads and stores", pages};

}  // namespace warpemu::isa::families
