// Address conversion, the stack, and hints to the caches.
#include <bit>
#include <cstdint>

#include "isa/families/families.hpp"
#include "isa/module.hpp"

namespace warpemu::isa::families {
namespace {

std::string_view odd_alignment(const Instruction& instruction) {
  return std::popcount(instruction.operands[2].value) > 1 ? "the alignment must be a power of two" : "";
}

std::string_view bad_fraction(const Instruction& instruction) {
  const Operand& operand = instruction.operands[1];
  const auto fraction = std::bit_cast<float>(static_cast<std::uint32_t>(operand.value));
  const bool is_sound = operand.kind != Operand::Kind::immediate || (fraction > 0 && fraction <= 1);
  return is_sound ? "" : "the fraction must be above 0 and at most 1";
}

// clang-format off
constexpr Page pages[] = {
    {.name = "cvta",
     .help = "Converts an address in a state space to a generic one, or with `.to` the other way.",
     .example = "cvta.to.global.u64 %rd2, %rd1;",
     .where = ".space = .const .global .local .param .param::entry .shared .shared::cluster",
     .needs = "ptx 2.0 sm_20; .const: ptx 3.1; .param: ptx 7.7 sm_70; .param::entry: ptx 8.3 sm_70",
     .forms = {
         {"cvta.space.u64 d, a", "a: symbol", "", Unit::integer},
         {"cvta.to.space.u64 d, a", "", "", Unit::integer},
     }},
    {.name = "isspacep",
     .help = "Whether a generic address points into a state space.",
     .example = "isspacep.shared %p1, %rd1;",
     .forms = {
         {"isspacep.space p, a", ".space = .const .global .local .param .param::entry .shared .shared::cluster; a: pointer",
          "ptx 2.0 sm_20; .const: ptx 3.1; .param: ptx 7.7 sm_70; .param::entry: ptx 8.3 sm_70", Unit::integer},
     }},
    {.name = "mapa",
     .help = "The address of the same shared variable in the block of rank `b` in the cluster.",
     .example = "mapa.shared::cluster.u32 %r2, %r1, 1;",
     .forms = {
         {"mapa{.shared::cluster}(.u32|.u64) d, a, b", "a: symbol; b: u32", "ptx 7.8 sm_90", Unit::integer},
     }},
    {.name = "getctarank",
     .help = "The rank of the block whose shared memory an address points into.",
     .example = "getctarank.shared::cluster.u32 %r2, %r1;",
     .forms = {
         {"getctarank{.shared::cluster}(.u32|.u64) d, a", "d: u32; a: symbol", "ptx 7.8 sm_90", Unit::integer},
     }},
    {.name = "alloca",
     .help = "Takes `size` bytes from the thread's stack until the function returns, and gives their local address.",
     .example = "alloca.u64 %rd2, %rd1, 16;",
     .forms = {
         Form{"alloca(.u32|.u64) d, size{, alignment}", "alignment: u32 constant 1..8388608", "ptx 7.3 sm_52", Unit::integer}.unless(odd_alignment),
     }},
    {.name = "stacksave",
     .help = "Reads the stack pointer.",
     .example = "stacksave.u64 %rd1;",
     .forms = {{"stacksave(.u32|.u64) d", "", "ptx 7.3 sm_52", Unit::integer}}},
    {.name = "stackrestore",
     .help = "Puts the stack pointer back to a saved value, which frees what `alloca` took since.",
     .example = "stackrestore.u64 %rd1;",
     .forms = {{"stackrestore(.u32|.u64) a", "a: register", "ptx 7.3 sm_52", Unit::integer}}},
    {.name = "prefetch",
     .help = "A hint to bring an address into a cache. It changes no result.",
     .example = "prefetch.global.L2 [%rd1];",
     .forms = {
         {"prefetch{.global|.local}(.L1|.L2) [a]", "", "ptx 2.0 sm_20", Unit::load_store},
         {"prefetch{.global}(.L2::evict_last|.L2::evict_normal) [a]", "", "ptx 7.4 sm_80", Unit::load_store},
         {"prefetch{.const|.param}.tensormap [a]", "", "ptx 8.0 sm_90", Unit::load_store},
     }},
    {.name = "prefetchu",
     .help = "A hint to bring an address into the uniform cache. It changes no result.",
     .example = "prefetchu.L1 [%rd1];",
     .forms = {{"prefetchu.L1 [a]", "", "ptx 2.0 sm_20", Unit::load_store}}},
    {.name = "applypriority",
     .help = "A hint to give a cache line the normal eviction priority. It changes no result.",
     .example = "applypriority.global.L2::evict_normal [%rd1], 128;",
     .forms = {{"applypriority{.global}.L2::evict_normal [a], size", "size: u32 constant 128", "ptx 7.4 sm_80", Unit::load_store}}},
    {.name = "discard",
     .help = "Says that a cache line's data is no longer needed. What is read from it afterwards is undefined.",
     .example = "discard.global.L2 [%rd1], 128;",
     .forms = {{"discard{.global}.L2 [a], size", "size: u32 constant 128", "ptx 7.4 sm_80", Unit::load_store}}},
    {.name = "createpolicy",
     .help = "Makes an opaque cache policy for instructions with `.L2::cache_hint`.",
     .example = "createpolicy.fractional.L2::evict_last.b64 %rd1, 0.5;",
     .where = ".primary = .L2::evict_last .L2::evict_normal .secondary; .secondary = .L2::evict_first .L2::evict_unchanged; d, property: u64",
     .needs = "ptx 7.4 sm_80",
     .forms = {
         Form{"createpolicy.fractional.primary{.secondary}.b64 d{, fraction}", "fraction: f32", "", Unit::integer}.unless(bad_fraction),
         {"createpolicy.range{.global}.primary{.secondary}.b64 d, [a], size, total", "size, total: u32", "", Unit::integer},
         {"createpolicy.cvt.L2.b64 d, property", "", "", Unit::integer},
     }},
};
// clang-format on

}  // namespace

constinit const Family addresses = {"Addresses, the stack and cache hints", pages};

}  // namespace warpemu::isa::families
