#include "emulator/interpreter/watching.hpp"

#include "emulator/interpreter/addressing.hpp"
#include "emulator/interpreter/handlers.hpp"

namespace warpemu::emulator::handlers {
namespace {

Handler watched_by(const Step* step, const Context& context) {
  return context.routine->watched[static_cast<std::size_t>(step - context.routine->steps.data())];
}

template <class Address>
void add_offset(const Address* bases, std::uint64_t offset, isa::Row& addresses) {
  for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = static_cast<Address>(bases[lane] + offset);
}

WarpEvent event_of(const ir::Op& op, const Member& member, Context& context) {
  context.warp = member.warp;
  WarpEvent where = context.event(op, member.lanes);
  where.frame = member.frame;
  return where;
}

}  // namespace

const Step* announce_step(const Step* step, Members members, Context& context) {
  context.observer->on_step(*step, members, context);
  return step + 1;
}

const Step* watch_access(const Step* step, Members members, Context& context) {
  const ir::Op& op = *step->op;
  const Handler handler = watched_by(step, context);
  const AccessKind kind = kind_of_access(op);
  isa::Row addresses;
  const AccessEvent access{kind, op.space, addresses, bytes_of_access(op)};
  // A plain load changes nothing that the next warp's event could show.
  const bool runs_together = kind == AccessKind::load && !op.is_ordered;
  const Step* next = nullptr;
  for (const Member& member : members) {
    if (op.sources[0].width == ir::Width::word) {
      add_offset(context.at<std::uint32_t>(member.frame, step->sources[0]), op.immediate, addresses);
    } else {
      add_offset(context.at<std::uint64_t>(member.frame, step->sources[0]), op.immediate, addresses);
    }
    const WarpEvent where = event_of(op, member, context);
    context.observer->on_access(where, access);
    if (runs_together) continue;
    next = handler(step, {&member, 1}, context);
    if (op.is_ordered && !op.results.empty()) context.observer->on_poll(where, access);
  }
  return runs_together ? handler(step, members, context) : next;
}

const Step* watch_exchange(const Step* step, Members members, Context& context) {
  const ir::Op& op = *step->op;
  for (const Member& member : members) {
    const Party party{&op, Registers(context, *context.routine, member.frame), member.lanes};
    // Otherwise the lanes wait, and are announced when they meet.
    if (!lacks_members(party.registers.row<std::uint32_t>(op.sources.back()), member.lanes, *member.warp)) {
      context.observer->on_exchange(event_of(op, member, context), {&party, 1});
    }
  }
  return watched_by(step, context)(step, members, context);
}

}  // namespace warpemu::emulator::handlers
