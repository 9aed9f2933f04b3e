#include "emulator/observers/profiler/counting.hpp"

#include <algorithm>
#include <utility>

#include "emulator/interpreter/addressing.hpp"
#include "emulator/interpreter/watching.hpp"
#include "isa/cpu_level.hpp"

namespace warpemu::emulator::profiler {
namespace {

using ir::Code;
using isa::Space;
using enum Counter;

/// What all requests of one step or effect have in common.
struct Accesses {
  const Context& context;
  const InstructionPlan& plan;
  Tally& tally;
  BlockCaches& caches;
  AccessKind kind;
  Space space;
  unsigned bytes;
  unsigned bank_bytes = context.environment().device().hardware->caches.bank_bytes;
  Route route = kind == AccessKind::load ? plan.load_route : kind == AccessKind::store ? Route::store : Route::atomic;

  void pay(const RequestCost& cost, std::uint64_t times) const {
    for (const auto& [counter, amount] : std::span(cost.charges).first(cost.charge_count)) {
      tally.add(counter, amount * times);
    }
  }
};

/// The counters of requests and of sectors, by `AccessKind`.
constexpr std::array<std::pair<Counter, Counter>, 3> global_counters = {{
    {global_load_requests, global_load_sectors},
    {global_store_requests, global_store_sectors},
    {global_atomic_requests, global_atomic_sectors},
}};

void price_global(RequestCost& cost, const Accesses& all, const isa::Row& addresses, LaneMask lanes) {
  const LaneMask distinct = lanes_of_sectors(addresses, lanes);
  const std::uint64_t origin = addresses[first_lane(lanes)] / cache_line_bytes;
  std::size_t last = 0;
  LinePart part;
  for (const unsigned lane : EachLane(distinct)) {
    const std::uint64_t line = addresses[lane] / cache_line_bytes - origin;
    const bool is_next = line != part.line;
    last += is_next ? 1 : 0;
    const unsigned sector = 1U << sector_of(addresses[lane]) % sectors_per_line;
    cost.parts[last] = part = {line, static_cast<SectorMask>((is_next ? 0 : part.sectors) | sector)};
  }
  cost.part_count = last + 1;

  const unsigned touched = count_lanes(distinct);
  const unsigned needed = (count_lanes(lanes) * all.bytes + sector_bytes - 1) / sector_bytes;
  const auto [requests, sectors] = global_counters[static_cast<std::size_t>(all.kind)];
  cost.charge(requests, 1);
  cost.charge(sectors, all.kind == AccessKind::atomic ? count_atomic_sectors(addresses, lanes) : touched);
  cost.charge(excess_sectors, touched - std::min(touched, needed));
}

void price(RequestCost& cost, const Accesses& all, Space space, const isa::Row& addresses, LaneMask lanes) {
  cost.charge_count = cost.part_count = 0;
  if (space == Space::global) {
    price_global(cost, all, addresses, lanes);
  } else if (space == Space::local) {
    cost.charge(local_requests, 1);
    cost.charge(local_sectors, count_local_sectors(addresses, lanes, all.bytes));
  } else if (space != Space::param) {
    const Passes passes = count_passes(addresses, lanes, all.bytes, all.plan.sharing, all.bank_bytes);
    cost.charge(shared_requests, 1);
    cost.charge(shared_passes, passes.taken);
    cost.charge(bank_conflicts, passes.taken - passes.fewest);
  }
  if (all.kind != AccessKind::atomic) return;
  ByLane<std::uint32_t> narrow;
  for (unsigned lane = 0; lane < warp_size; ++lane) narrow[lane] = static_cast<std::uint32_t>(addresses[lane]);
  const LaneMask distinct = space == Space::global ? distinct_lanes(addresses, lanes) : distinct_lanes(narrow, lanes);
  cost.charge(atomic_operations, count_lanes(lanes));
  cost.charge(atomic_collisions, count_lanes(lanes & ~distinct));
}

/// Prices a row of requests, each from the one before where it can.
template <class Address>
class Requests {
 public:
  Requests(const Accesses& all, LastRequest<Address>& last, std::uint64_t offset)
      : all_(all), last_(last), offset_(static_cast<Address>(offset)) {}

  void add(const Address* bases, LaneMask lanes) {
    while (lanes != 0) {
      const auto [space, alike] = all_.space == Space::generic ? resolve(bases, lanes) : std::pair(all_.space, lanes);
      add_in(space, bases, alike);
      lanes &= ~alike;
    }
  }

  void settle() { all_.pay(last_.cost, std::exchange(repeats_, 0)); }

 private:
  /// The space that the first lane's generic address is in, and all lanes that go there.
  [[nodiscard]] std::pair<Space, LaneMask> resolve(const Address* bases, LaneMask lanes) const {
    const auto window_of = [&](unsigned lane) -> std::uint64_t {
      const std::uint64_t address = bases[lane] + offset_;
      return address - windows_begin < windows_end - windows_begin ? address / window_bytes : 0;
    };
    const unsigned first = first_lane(lanes);
    const std::uint64_t window = window_of(first);
    LaneMask alike = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane) alike |= LaneMask{window_of(lane) == window} << lane;
    return {window == 0 ? Space::global : resolve_generic(*all_.context.launch, bases[first] + offset_).space,
            alike & lanes};
  }

  void add_in(Space space, const Address* bases, LaneMask lanes) {
    // Moving all lanes by a line, or in the other spaces by the widest bank, changes no cost.
    const Address granule = space == Space::global ? cache_line_bytes : std::max(all_.bank_bytes, 8U);
    const Address origin = (bases[first_lane(lanes)] + offset_) & ~(granule - 1);
    const Address bias = offset_ - origin;
    Address differences = 0;
#pragma GCC unroll 1  // Unrolled first, it would not be vectorised.
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      differences |= ((bases[lane] + bias) ^ last_.offsets[lane]) & last_.masks[lane];
    }
    if (differences != 0 || lanes != last_.lanes || space != last_.space) remember(space, bases, lanes, bias);
    ++repeats_;
    if (space != Space::global) return;
    all_.caches.access(all_.route, origin / cache_line_bytes, std::span(last_.cost.parts).first(last_.cost.part_count));
    if (all_.kind != AccessKind::atomic) return;
    for (const unsigned lane : EachLane(lanes)) all_.caches.note_atomic(bases[lane] + offset_);
  }

  void remember(Space space, const Address* __restrict bases, LaneMask lanes, Address bias) {
    settle();
    isa::Row addresses;
    const Address offset = offset_;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      addresses[lane] = static_cast<Address>(bases[lane] + offset);
      last_.offsets[lane] = bases[lane] + bias;
      last_.masks[lane] = Address{0} - (lanes >> lane & 1);
    }
    last_.lanes = lanes;
    last_.space = space;
    price(last_.cost, all_, space, addresses, lanes);
  }

  const Accesses& all_;
  LastRequest<Address>& last_;
  Address offset_;
  std::uint64_t repeats_ = 0;
};

LaneMask passing(const ir::Guard& guard, const Member& member, const Context& context) {
  const LaneMask holds = *Registers(context, *context.routine, member.frame).row<LaneMask>(guard.predicate);
  return member.lanes & (guard.negated ? ~holds : holds);
}

template <class Address>
void count_requests(const Accesses& all, const Step& step, Members members) {
  auto& last = std::get<std::unique_ptr<LastRequest<Address>>>(all.tally.last);
  if (!last) last = std::make_unique<LastRequest<Address>>();
  const ir::Op& op = *step.op;
  const Operands operands(step, all.context);
  Requests<Address> requests(all, *last, op.immediate);
  for (const Member& member : members) {
    requests.add(operands.source<Address>(0, member),
                 op.guard ? passing(*op.guard, member, all.context) : member.lanes);
  }
  requests.settle();
}

/// An effect may make accesses of several kinds and sizes, so none is remembered.
void count_request(const Accesses& all, const isa::Row& addresses, LaneMask lanes) {
  LastRequest<std::uint64_t> none;
  Requests<std::uint64_t> requests(all, none, 0);
  requests.add(addresses.data(), lanes);
  requests.settle();
}

void count_range(const Accesses& all, std::uint64_t address) {
  const std::uint64_t first = sector_of(address);
  const std::uint64_t end = sector_of(address + all.bytes + sector_bytes - 1);
  for (std::uint64_t sector = first; sector < end; ++sector) {
    const LinePart part{.sectors = static_cast<SectorMask>(1U << sector % sectors_per_line)};
    all.caches.access(all.route, sector / sectors_per_line, {&part, 1});
  }
  const auto [requests, sectors] = global_counters[static_cast<std::size_t>(all.kind)];
  all.tally.add(requests, 1);
  all.tally.add(sectors, end - first);
}

void count_stretch(Tally& tally, const Step& mark, Members members, const Context& context) {
  std::uint64_t threads = 0;
  for (const Member& member : members) threads += count_lanes(member.lanes);
  tally.add(warp_instructions, members.size());
  tally.add(thread_instructions, threads);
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
  for (const Member& member : members) {
    isa::Row targets;
    Registers(context, *context.routine, member.frame).read(op.sources[0], targets);
    const LaneMask lanes = op.guard ? passing(*op.guard, member, context) : member.lanes;
    tally.add(divergent_branches, count_lanes(distinct_lanes(targets, lanes)) > 1 ? 1 : 0);
  }
}

}  // namespace

bool BlockCounter::counts(const ir::Op& op) {
  const bool has_targets = (op.code == Code::branch_table || op.code == Code::call) && !op.sources[0].is_invariant;
  return op.code == Code::mark || has_targets || (ir::is_access(op.code) && op.origin != nullptr);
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
  const Accesses all{context, plan, tally, caches, handlers::kind_of_access(op), op.space, plan.bytes};
  if (op.sources[0].width == ir::Width::word) {
    isa::call_at<count_requests<std::uint32_t>>(executable.cpu_level, all, step, members);
  } else {
    isa::call_at<count_requests<std::uint64_t>>(executable.cpu_level, all, step, members);
  }
}

void BlockCounter::count_effect(const WarpEvent& where, const AccessEvent& access) {
  // Another tool may have asked for the events of plain accesses.
  if (access.timing == Timing::landed || (where.op != nullptr && ir::is_access(where.op->code))) return;
  const std::size_t slot = ledger_->slot_of(where.site);
  const InstructionPlan& plan = ledger_->plan(slot);
  if (plan.access == InstructionPlan::Access::none) return;
  const Accesses all{where.context, plan,        tally_of(slot, where.context), caches, access.kind,
                     access.space,  access.bytes};
  if (plan.access == InstructionPlan::Access::requests) {
    isa::call_at<count_request>(where.context.executable().cpu_level, all, access.addresses, where.lanes);
  } else if (access.space == Space::global) {
    count_range(all, access.addresses[first_lane(where.lanes)]);
  }
}

void BlockCounter::count_child_launch(const WarpEvent& where) {
  tally_of(ledger_->slot_of(where.site), where.context).add(child_launches, 1);
}

}  // namespace warpemu::emulator::profiler
