// Frames in local memory, `alloca`, `stacksave` and `stackrestore`.
#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "emulator/effects/catalogue.hpp"
#include "emulator/effects/invocation.hpp"

namespace warpemu::emulator {
namespace {

constexpr std::uint64_t default_alignment = 8;
constexpr std::uint32_t cache_line_bytes = 64;

void make_room(Stacks& stacks, std::uint32_t bytes, std::vector<AlignedBytes>& spares) {
  if (stacks.stride == 0 && !spares.empty()) {
    stacks.bytes = std::move(spares.back());
    spares.pop_back();
    stacks.stride = static_cast<std::uint32_t>(stacks.bytes.size() / warp_size);
  }
  if (bytes <= stacks.stride) return;
  // An odd number of lines spreads the lanes over the cache's sets.
  const std::uint32_t wanted = std::max(bytes, std::min(2 * stacks.stride, max_stack_bytes));
  Stacks grown{.stride = static_cast<std::uint32_t>(align_up(wanted, cache_line_bytes)) | cache_line_bytes,
               .tops = stacks.tops};
  grown.bytes.resize(std::size_t{grown.stride} * warp_size);
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    std::copy_n(stacks.of_lane(lane), stacks.tops[lane], grown.of_lane(lane));
  }
  stacks = std::move(grown);
}

void save_stack(Invocation& call) { std::ranges::copy(call.context().warp->stacks.tops, call.result(0).begin()); }

void restore_stack(Invocation& call) {
  for (const unsigned lane : call.each_lane()) {
    std::uint32_t& top = call.context().warp->stacks.tops[lane];
    if (call.source(0)[lane] > top) {
      throw Trap(FaultKind::illegal_instruction, lane,
                 fmt::format("stackrestore to {}, but the stack holds only {} bytes", call.source(0)[lane], top));
    }
    top = static_cast<std::uint32_t>(call.source(0)[lane]);
  }
}

}  // namespace

void allocate_on_stack(Invocation& call) {
  Stacks& stacks = call.context().warp->stacks;
  const isa::Row& sizes = call.source(0);
  isa::Row& starts = call.result(0);
  const std::uint64_t alignment = call.source(1)[0] != 0 ? call.source(1)[0] : default_alignment;
  std::uint64_t highest = 0;
  for (const unsigned lane : call.each_lane()) {
    starts[lane] = (stacks.tops[lane] + alignment - 1) & ~(alignment - 1);
    if (starts[lane] > max_stack_bytes || sizes[lane] > max_stack_bytes - starts[lane]) {
      throw Trap(FaultKind::stack_overflow, lane,
                 fmt::format("stack overflow: {} bytes of local memory on top of {}, and a thread can have {}",
                             sizes[lane], stacks.tops[lane], max_stack_bytes));
    }
    highest = std::max(highest, starts[lane] + sizes[lane]);
  }
  make_room(stacks, static_cast<std::uint32_t>(highest), call.context().cluster->spare_stacks);
  for (const unsigned lane : call.each_lane()) {
    // Zeroing makes a read before any write give the same value in every run.
    const auto top = static_cast<std::uint32_t>(starts[lane] + sizes[lane]);
    std::fill(stacks.of_lane(lane) + stacks.tops[lane], stacks.of_lane(lane) + top, std::byte{});
    stacks.tops[lane] = top;
  }
}

std::optional<EffectChoice> find_stack_effect(const isa::Instruction& instruction) {
  const std::string_view mnemonic = instruction.form->mnemonic;
  if (mnemonic == "alloca") return EffectChoice{allocate_on_stack};
  if (mnemonic == "stacksave") return EffectChoice{save_stack};
  if (mnemonic == "stackrestore") return EffectChoice{restore_stack};
  return std::nullopt;
}

}  // namespace warpemu::emulator
