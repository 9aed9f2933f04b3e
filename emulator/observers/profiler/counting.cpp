#include "emulator/observers/profiler/counting.hpp"

#include <algorithm>
#include <utility>

#include "emulator/interpreter/addressing.hpp"
#include "emulator/memory/parameter_buffers.hpp"
#include "emulator/observers/position.hpp"
#include "isa/cpu_level.hpp"

namespace warpemu::emulator::profiler {
namespace {

using ir::Code;
using isa::Space;
using enum Counter;

/// What all requests of one step or effect have in common.
struct Accesses {
  const Context& context;
  Tally& tally;
  BlockCaches& caches;
  const Terms& terms;
  Space space;
  Route route;
};

Route route_of(AccessKind kind, const InstructionPlan& plan) {
  return kind == AccessKind::load ? plan.load_route : kind == AccessKind::store ? Route::store : Route::atomic;
}

/// A child's arguments count as parameters. Which buffer holds them depends on the order in which blocks happen to run.
Space space_of(std::uint64_t generic_address, const Context& context) {
  if (generic_address - windows_begin < windows_end - windows_begin) {
    return resolve_generic(*context.launch, generic_address).space;
  }
  const Allocation* const allocation = context.memory->find(generic_address);
  const bool holds_arguments = allocation != nullptr && allocation->kind == Allocation::Kind::variable &&
                               allocation->name == ParameterBuffers::allocation_name;
  return holds_arguments ? Space::param : Space::global;
}

/// Counts a row of requests, of which those that are alike are paid for together.
template <class Address>
class Requests {
 public:
  Requests(const Accesses& all, LastRequest<Address>& last, std::uint64_t offset)
      : all_(all), last_(last), offset_(static_cast<Address>(offset)) {}

  void add(Space space, const Address* bases, LaneMask lanes) {
    const Address origin = (bases[first_lane(lanes)] + offset_) & ~Address{granule_of(space, all_.terms) - 1};
    if (!last_.is_like(space, bases, offset_ - origin, lanes)) {
      settle();
      last_.replace(all_.terms, space, bases, offset_ - origin, origin, lanes);
    }
    ++repeats_;
    if (space != Space::global) return;
    all_.caches.access(all_.route, sector_of(origin), last_.price().runs());
    if (all_.route != Route::atomic) return;
    for (const unsigned lane : EachLane(lanes)) all_.caches.note_atomic(bases[lane] + offset_);
  }

  /// Generic addresses make a request for each space that they lead to.
  void add_generic(const Address* bases, LaneMask lanes) {
    const auto window_of = [&](std::uint64_t lane) -> std::uint64_t {
      const std::uint64_t address = bases[lane] + offset_;
      return address - windows_begin < windows_end - windows_begin ? address / window_bytes : 0;
    };
    while (lanes != 0) {
      const unsigned first = first_lane(lanes);
      const std::uint64_t window = window_of(first);
      std::uint64_t alike = 0;
#pragma GCC unroll 4  // Unrolled in full first, it would not be vectorised.
      for (std::uint64_t lane = 0; lane < warp_size; ++lane) alike |= std::uint64_t{window_of(lane) == window} << lane;
      add(space_of(bases[first] + offset_, all_.context), bases, lanes & static_cast<LaneMask>(alike));
      lanes &= ~static_cast<LaneMask>(alike);
    }
  }

  void settle() {
    if (repeats_ == 0) return;
    for (const auto& [counter, amount] : last_.price().charges()) all_.tally.add(counter, amount * repeats_);
    all_.caches.add_demand(all_.route, last_.price().sectors * repeats_);
    repeats_ = 0;
  }

 private:
  const Accesses& all_;
  LastRequest<Address>& last_;
  Address offset_;
  std::uint64_t repeats_ = 0;
};

LaneMask passing(const ir::Guard& guard, const Member& member, const Context& context) {
  const LaneMask holds = *Registers(context, *context.routine, member.frame).row<LaneMask>(guard.predicate);
  return member.lanes & (guard.negated ? ~holds : holds);
}

/// `Known` is the space where that makes the loop shorter, and else `generic`.
template <class Address, Space Known>
void count_requests(const Accesses& all, const Step& step, Members members) {
  auto& last = std::get<std::unique_ptr<LastRequest<Address>>>(all.tally.last);
  if (!last) last = std::make_unique<LastRequest<Address>>();
  const ir::Op& op = *step.op;
  const Operands operands(step, all.context);
  Requests<Address> requests(all, *last, op.immediate);
  for (const Member& member : members) {
    const Address* const bases = operands.source<Address>(0, member);
    const LaneMask lanes = op.guard ? passing(*op.guard, member, all.context) : member.lanes;
    if (Known == Space::generic && all.space == Space::generic) {
      requests.add_generic(bases, lanes);
    } else if (lanes != 0) {
      requests.add(Known != Space::generic ? Known : all.space, bases, lanes);
    }
  }
  requests.settle();
}

/// An effect may make accesses of several kinds and sizes, so none is remembered.
void count_effect_request(const Accesses& all, const isa::Row& addresses, LaneMask lanes) {
  LastRequest<std::uint64_t> none;
  Requests<std::uint64_t> requests(all, none, 0);
  if (all.space == Space::generic) {
    requests.add_generic(addresses.data(), lanes);
  } else {
    requests.add(all.space, addresses.data(), lanes);
  }
  requests.settle();
}

/// For a bulk copy, whose one lane touches `terms.bytes` in a row.
void count_range(const Accesses& all, std::uint64_t address) {
  const std::uint64_t first = sector_of(address);
  const std::uint64_t end = sector_of(address + all.terms.bytes + sector_bytes - 1);
  for (std::uint64_t sector = first; sector < end; sector += Patch::sectors_in_all) {
    const std::uint64_t lacking = Patch::sectors_in_all - std::min<std::uint64_t>(end - sector, Patch::sectors_in_all);
    all.caches.access(all.route, sector, std::array{Run{0, ~std::uint64_t{0} >> lacking}});
  }
  const auto [requests, sectors] = global_counters[static_cast<std::size_t>(all.terms.kind)];
  all.caches.add_demand(all.route, end - first);
  all.tally.add(requests, 1);
  all.tally.add(sectors, end - first);
}

void count_stretch(Tally& tally, const Step& mark, Members members, const Context& context) {
  std::uint64_t threads = 0;
  for (const Member& member : members) threads += count_lanes(member.lanes);
  tally.add(warp_instructions, members.size());
  tally.add(thread_instructions, threads);
  // A mark has a source if its instruction has a guard.
  if (mark.op->sources.empty()) return tally.add(enabled_threads, threads);

  const Operands operands(mark, context);
  const LaneMask inversion = mark.op->origin->guard->negated ? all_lanes : 0;
  std::uint64_t active = 0;
  std::uint64_t splits = 0;
  for (const Member& member : members) {
    const LaneMask lanes = member.lanes & (*operands.source<LaneMask>(0, member) ^ inversion);
    active += count_lanes(lanes);
    splits += static_cast<unsigned>(lanes != 0) & static_cast<unsigned>(lanes != member.lanes);
  }
  tally.add(enabled_threads, active);
  tally.add(divergent_branches, splits);
}

/// For a jump or call whose first source says where to.
void count_targets(Tally& tally, const ir::Op& op, Members members, const Context& context) {
  if (context.executable().program.literal_of(op.sources[0])) return;
  for (const Member& member : members) {
    isa::Row targets;
    Registers(context, *context.routine, member.frame).read(op.sources[0], targets);
    const LaneMask lanes = op.guard ? passing(*op.guard, member, context) : member.lanes;
    tally.add(divergent_branches, count_lanes(distinct_lanes(targets, lanes)) > 1 ? 1 : 0);
  }
}

}  // namespace

bool BlockCounter::counts(const ir::Op& op) {
  const bool has_targets = op.code == Code::branch_table || op.code == Code::call;
  return op.code == Code::mark || ((has_targets || ir::is_access(op.code)) && op.origin != nullptr);
}

void BlockCounter::start(Ledger& ledger) {
  if (std::exchange(ledger_, &ledger) != &ledger) worker_ = nullptr;
  warp_instructions_ = 0;
}

Tally& BlockCounter::tally_of(std::size_t slot, const Context& worker) {
  if (worker_ != &worker) {
    sheet_ = &ledger_->sheet_of(worker);
    worker_ = &worker;
  }
  Tally* const tally = (*sheet_)[slot].get();
  return tally != nullptr ? *tally : ledger_->open(*sheet_, slot);
}

void BlockCounter::count_step(const Step& step, Members members, const Context& context) {
  const ir::Op& op = *step.op;
  if (!counts(op)) return;
  const Executable& executable = context.executable();
  const std::size_t slot =
      ledger_->slot_of(static_cast<std::size_t>(context.routine - executable.routines.data()), op.origin);
  Tally& tally = tally_of(slot, context);
  const InstructionPlan& plan = ledger_->plan(slot);
  if (op.code == Code::mark) {
    warp_instructions_ += members.size() * plan.stretch_length;
    return isa::call_at<count_stretch>(executable.cpu_level, tally, step, members, context);
  }
  if (!ir::is_access(op.code)) return count_targets(tally, op, members, context);
  if (plan.access == InstructionPlan::Access::none) return;
  const Accesses all{context, tally, caches, plan.terms, op.space, route_of(plan.terms.kind, plan)};
  const CpuLevel cpu = executable.cpu_level;
  if (op.sources[0].width == ir::Width::word) {
    if (op.space == Space::shared)
      return isa::call_at<count_requests<std::uint32_t, Space::shared>>(cpu, all, step, members);
    return isa::call_at<count_requests<std::uint32_t, Space::generic>>(cpu, all, step, members);
  }
  if (op.space == Space::global)
    return isa::call_at<count_requests<std::uint64_t, Space::global>>(cpu, all, step, members);
  isa::call_at<count_requests<std::uint64_t, Space::generic>>(cpu, all, step, members);
}

void BlockCounter::count_effect(const WarpEvent& where, const AccessEvent& access) {
  // Another tool may have asked for the events of plain accesses.
  if (access.timing == Timing::landed || where.lanes == 0 || is_plain_operation(where)) return;
  const std::size_t slot = ledger_->slot_of(where.site);
  const InstructionPlan& plan = ledger_->plan(slot);
  if (plan.access == InstructionPlan::Access::none) return;
  Terms terms = plan.terms;
  terms.kind = access.kind;
  terms.bytes = access.bytes;
  const Accesses all{where.context, tally_of(slot, where.context), caches, terms,
                     access.space,  route_of(access.kind, plan)};
  if (plan.access == InstructionPlan::Access::requests) {
    isa::call_at<count_effect_request>(terms.cpu, all, access.addresses, where.lanes);
  } else if (access.space == Space::global) {
    count_range(all, access.addresses[first_lane(where.lanes)]);
  }
}

void BlockCounter::count_child_launch(const WarpEvent& where) {
  tally_of(ledger_->slot_of(where.site), where.context).add(child_launches, 1);
}

}  // namespace warpemu::emulator::profiler
