// `cp.async.bulk` and `cp.reduce.async.bulk` on ranges of bytes, and `st.async` and `red.async` on registers.
#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "emulator/effects/asynchronous/thread.hpp"
#include "emulator/effects/catalogue.hpp"
#include "emulator/interpreter/transfers/landing.hpp"

namespace warpemu::emulator {
namespace {

using isa::Space;

constexpr std::uint32_t alignment = 16;

// The rows of `[to], [from], size, [mbar], ctamask`.
constexpr std::size_t to_row = 0;
constexpr std::size_t from_row = 1;
constexpr std::size_t size_row = 2;
constexpr std::size_t barrier_row = 3;
constexpr std::size_t mask_row = 4;

struct Options {
  bool reduces;
  bool multicasts;
  /// Of the target.
  Owner owner;
};

std::uint32_t size_of(const AsyncThread& thread) {
  const std::uint32_t size = thread.word(size_row);
  if (size % alignment != 0) {
    thread.refuse(fmt::format("a bulk copy's size must be a multiple of {} bytes, not {}", alignment, size));
  }
  return size;
}

Reduction reduction_in(const AsyncThread& thread, Space space) {
  if (!thread.call().detail<Options>().reduces) return {};
  const isa::Modifiers& modifiers = thread.call().instruction().modifiers;
  return reduction_of(modifiers, modifiers.type(), space);
}

SharedRows source_rows(const AsyncThread& thread, std::uint32_t size) {
  return {thread.shared(AccessKind::load, thread.source(from_row), size, alignment, Owner::own_block).offset, size};
}

template <Space From>
void copy_to_shared(const AsyncThread& thread) {
  const std::uint32_t size = size_of(thread);
  if (size == 0) return;
  const auto options = thread.call().detail<Options>();
  const SharedPlace target = thread.shared(AccessKind::store, thread.source(to_row), size, alignment, options.owner);
  Delivery delivery{.target = {.row_bytes = size}, .reduction = reduction_in(thread, Space::shared)};
  if (From == Space::shared) {
    delivery.data = gather(thread.context(), thread.issuer(), source_rows(thread, size));
  } else {
    const std::byte* source = thread.access(AccessKind::load, From, thread.source(from_row), size, alignment);
    delivery.data.assign(source, source + size);
  }
  thread.deliver(std::move(delivery), target, thread.source(barrier_row),
                 options.multicasts ? std::optional<std::uint16_t>(thread.word(mask_row)) : std::nullopt);
}

void copy_to_global(const AsyncThread& thread) {
  const std::uint32_t size = size_of(thread);
  if (size == 0) return;
  thread.check(AccessKind::store, Space::global, thread.source(to_row), size, alignment);
  start_store(thread.context(), {.issuer = thread.issuer(),
                                 .source = source_rows(thread, size),
                                 .runs = {{thread.source(to_row), 0, size}},
                                 .reduction = reduction_in(thread, Space::global)});
}

void commit(Invocation& call) { ++call.context().warp->transfers.bulk_groups; }

void wait_for_groups(Invocation& call) { land_bulk_groups(call.context(), call.detail()); }

/// The sources are the target, a row an element, and the mbarrier.
void send_registers(const AsyncThread& thread) {
  const isa::Modifiers& modifiers = thread.call().instruction().modifiers;
  const std::size_t element_bytes = isa::bytes_of(modifiers.type());
  const auto size = static_cast<std::uint32_t>(modifiers.vector * element_bytes);
  const SharedPlace target = thread.shared(AccessKind::store, thread.source(0), size, size, Owner::any_block);
  Delivery delivery{.target = {.row_bytes = size},
                    .data = std::vector<std::byte>(size),
                    .reduction = reduction_in(thread, Space::shared)};
  for (std::size_t i = 0; i < modifiers.vector; ++i) {
    const std::uint64_t element = thread.source(1 + i);
    std::memcpy(&delivery.data[i * element_bytes], &element, element_bytes);
  }
  thread.deliver(std::move(delivery), target, thread.source(1 + std::size_t{modifiers.vector}));
}

}  // namespace

std::optional<EffectChoice> find_bulk_copy_effect(const isa::Instruction& instruction) {
  const std::string_view mnemonic = instruction.form->mnemonic;
  const isa::Modifiers& modifiers = instruction.modifiers;
  const std::uint64_t options =
      as_detail(Options{.reduces = mnemonic == "red" || modifiers.has("reduce"),
                        .multicasts = modifiers.has("multicast::cluster"),
                        .owner = modifiers.space == Space::shared ? Owner::own_block : Owner::any_block});
  if (mnemonic == "st" || mnemonic == "red") return EffectChoice{for_each_thread<send_registers>, options};
  if (mnemonic != "cp" || !modifiers.has("bulk") || modifiers.has("tensor")) return std::nullopt;
  if (modifiers.has("prefetch")) return EffectChoice{};
  if (modifiers.has("commit_group")) return EffectChoice{commit};
  if (modifiers.has("wait_group")) return EffectChoice{wait_for_groups, instruction.operands[0].value};
  if (modifiers.space == Space::global) return EffectChoice{for_each_thread<copy_to_global>, options};
  return EffectChoice{modifiers.has("global") ? for_each_thread<copy_to_shared<Space::global>>
                                              : for_each_thread<copy_to_shared<Space::shared>>,
                      options};
}

}  // namespace warpemu::emulator
