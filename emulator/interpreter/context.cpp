#include "emulator/interpreter/context.hpp"

#include <utility>

#include "emulator/interpreter/handlers.hpp"

namespace warpemu::emulator {

void Context::note_poll(const Step* step, std::uint64_t sight, bool is_outside, bool changed) {
  const auto pc = static_cast<std::uint64_t>(step - routine->steps.data());
  const std::uint64_t hash = mix_hash(mix_hash(sight, pc), cluster->serial);
  const auto mark = static_cast<std::uint32_t>(hash);
  const bool repeats = std::exchange(warp->recent_polls[(hash >> 32) % warp->recent_polls.size()], mark) == mark;
  signs.polled |= !changed;
  contacts.polled_outside |= is_outside && !changed;
  if (!repeats) return;
  contacts.waited = true;
  contacts.waited_outside |= is_outside;
  park_at_next_back_edge();
}

void Context::stop_if_due(unsigned lane) const {
  if (const std::optional<Trap> cause = cause_to_stop()) throw Trap(cause->kind, lane, cause->message);
}

void Registers::read(std::span<const ir::Value> values, isa::Row* into) const {
  const auto read_row = context_.executable().cpu->read_row;
  for (const ir::Value value : values) read_row(row<std::byte>(value), value.width, *into++);
}

void Registers::write(std::span<const ir::Value> values, const isa::Row* from, LaneMask lanes) const {
  const auto write_row = context_.executable().cpu->write_row;
  for (const ir::Value value : values) write_row(row<std::byte>(value), value.width, *from++, lanes);
}

}  // namespace warpemu::emulator
