#include "emulator/interpreter/transfers/landing.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "emulator/interpreter/addressing.hpp"
#include "emulator/interpreter/atomics.hpp"
#include "emulator/interpreter/transfers/mbarrier.hpp"

namespace warpemu::emulator {
namespace {

using isa::Space;

/// Each is more than fills a block's shared memory.
constexpr std::size_t most_copies = 2048;
constexpr std::size_t most_delivery_bytes = std::size_t{1} << 20;
constexpr std::size_t most_stores = 256;

constexpr std::uint32_t chunk_bytes = 16;
constexpr std::uint32_t line_bytes = 128;

WarpEvent event_of(const Context& context, const Issuer& issuer) {
  const Block& block = context.cluster->blocks[issuer.rank];
  return {*context.launch, block, block.warps[issuer.warp], issuer.site, issuer.lanes, context};
}

AccessKind kind_of(const Reduction& reduction) {
  return reduction.function != nullptr ? AccessKind::atomic : AccessKind::store;
}

template <class T>
void reduce(std::byte* target, std::span<const std::byte> data, isa::AtomicFunction function, bool contended) {
  for (std::size_t at = 0; at < data.size(); at += sizeof(T)) {
    T element;
    std::memcpy(&element, &data[at], sizeof element);
    update_atomically(*reinterpret_cast<T*>(target + at), function, element, 0, contended);
  }
}

void write(std::byte* target, std::span<const std::byte> data, const Reduction& reduction, bool contended) {
  switch (reduction.function != nullptr ? reduction.element_bytes : 0) {
    case 2: return reduce<std::uint16_t>(target, data, reduction.function, contended);
    case 4: return reduce<std::uint32_t>(target, data, reduction.function, contended);
    case 8: return reduce<std::uint64_t>(target, data, reduction.function, contended);
    default: std::memcpy(target, data.data(), data.size());
  }
}

/// Calls `visit(offset, start, bytes)` for each piece that is contiguous both in shared memory and among the rows.
template <class Visitor>
void for_each_piece(const SharedRows& rows, Visitor visit) {
  const std::uint32_t piece_bytes = rows.swizzle != 0 ? chunk_bytes : rows.row_bytes;
  for (std::uint32_t row = 0; row < rows.rows; ++row) {
    for (std::uint32_t column = 0; column < rows.row_bytes; column += piece_bytes) {
      const std::uint32_t offset = rows.offset + row * rows.pitch + column;
      visit(offset ^ (offset / line_bytes & rows.swizzle) * chunk_bytes, row * rows.row_bytes + column, piece_bytes);
    }
  }
}

void announce(const Context& context, const Block& block, const ThreadCopies& copies, Timing timing) {
  isa::Row addresses;
  for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] = block.facts.shared_origin + copies.targets[lane];
  context.observer->on_access(event_of(context, copies.issuer),
                              {AccessKind::store, Space::shared, addresses, copies.bytes, timing});
}

void announce(const Context& context, const Issuer& issuer, const Block& block, const SharedRows& rows, AccessKind kind,
              Timing timing, std::uint32_t barrier = AccessEvent::no_mbarrier) {
  for_each_piece(rows, [&](std::uint32_t offset, std::uint32_t /*start*/, std::uint32_t bytes) {
    announce_range(context, issuer, kind, Space::shared, block.facts.shared_origin + offset, bytes, timing, barrier);
  });
}

void announce(const Context& context, const Block& block, const Delivery& delivery, Timing timing) {
  announce(context, delivery.issuer, block, delivery.target, kind_of(delivery.reduction), timing, delivery.barrier);
}

void land(const Context& context, Block& block, const ThreadCopies& copies) {
  if (context.observer != nullptr) announce(context, block, copies, Timing::landed);
  const auto write_each = [&](auto bytes) {
    std::byte* const shared = block.shared.data();
    for (const unsigned lane : EachLane(copies.issuer.lanes)) {
      std::memcpy(shared + copies.targets[lane], copies.data[lane].data(), bytes);
    }
  };
  copies.bytes == chunk_bytes ? write_each(std::integral_constant<std::size_t, chunk_bytes>{})
                              : write_each(copies.bytes);
}

void land_oldest_copies(Context& context, Block& block, std::vector<ThreadCopies>& queue, std::size_t count) {
  for (const ThreadCopies& copies : std::span(queue).first(count)) land(context, block, copies);
  queue.erase(queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(count));
}

/// The target is looked up again, since the host may have freed it meanwhile.
void land(Context& context, const BulkStore& store) {
  const std::vector<std::byte> data = gather(context, store.issuer, store.source, Timing::landed);
  const AccessKind kind = kind_of(store.reduction);
  for (const BulkStore::Run& run : store.runs) {
    announce_range(context, store.issuer, kind, Space::global, run.address, run.bytes);
    const Request request{kind, Space::global, run.address, run.bytes, 1, first_lane(store.issuer.lanes)};
    write(locate(context, request).host, std::span(data).subspan(run.start, run.bytes), store.reduction, true);
  }
  context.contacts.wrote_outside = true;
}

void land_oldest_stores(Context& context, std::size_t count) {
  std::vector<BulkStore>& queue = context.warp->transfers.stores;
  for (const BulkStore& store : std::span(queue).first(count)) land(context, store);
  queue.erase(queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(count));
}

template <class Transfer>
std::size_t count_due(const std::vector<Transfer>& queue, std::uint64_t groups, std::uint64_t kept) {
  const auto is_due = [&](const Transfer& transfer) { return groups - transfer.group > kept; };
  return static_cast<std::size_t>(std::ranges::partition_point(queue, is_due) - queue.begin());
}

std::size_t host_bytes(const Delivery& delivery) { return sizeof delivery + delivery.data.size(); }

/// A misuse of the barrier that shows only now is blamed on the warp that is running.
void land(Context& context, Block& block, const Delivery& delivery) {
  std::byte* const shared = block.shared.data();
  if (delivery.arrives) {
    WarpTransfers& transfers = block.warps[delivery.issuer.warp].transfers;
    const std::uint64_t landed = transfers.copies_started - transfers.copies.size();
    land_oldest_copies(context, block, transfers.copies, std::max(delivery.awaited_copies, landed) - landed);
  }
  if (context.observer != nullptr) announce(context, block, delivery, Timing::landed);
  for_each_piece(delivery.target, [&](std::uint32_t offset, std::uint32_t start, std::uint32_t bytes) {
    write(shared + offset, std::span(delivery.data).subspan(start, bytes), delivery.reduction, false);
  });

  announce_range(context, delivery.issuer, AccessKind::atomic, Space::shared,
                 block.facts.shared_origin + delivery.barrier, sizeof(std::uint64_t), Timing::landed, delivery.barrier);
  Mbarrier barrier = Mbarrier::at(shared + delivery.barrier);
  if (context.observer != nullptr) {
    const auto kind = delivery.arrives ? SyncEvent::Kind::mbarrier_arrival : SyncEvent::Kind::mbarrier_delivery;
    context.observer->on_sync(event_of(context, delivery.issuer), {kind, &block, delivery.barrier, barrier.parity()});
  }
  const unsigned lane = first_lane(context.warp->live);
  for (int i = delivery.arrives ? std::popcount(delivery.issuer.lanes) : 0; i > 0; --i) barrier.arrive(1, lane);
  if (!delivery.data.empty()) barrier.add_bytes(-std::ssize(delivery.data), lane);
  barrier.store(shared + delivery.barrier);
  block.transfers.bytes -= host_bytes(delivery);
  context.note_release(false);
}

}  // namespace

ThreadCopies& start_copies(Context& context) {
  WarpTransfers& transfers = context.warp->transfers;
  if (transfers.copies.size() == most_copies) {
    land_oldest_copies(context, *context.block, transfers.copies, most_copies / 2);
  }
  ++transfers.copies_started;
  ThreadCopies& copies = transfers.copies.emplace_back();
  copies.group = transfers.groups;
  return copies;
}

void announce_start(const Context& context, const ThreadCopies& copies) {
  announce(context, *context.block, copies, Timing::started);
}

void start_store(Context& context, BulkStore store) {
  WarpTransfers& transfers = context.warp->transfers;
  if (transfers.stores.size() == most_stores) land_oldest_stores(context, most_stores / 2);
  if (context.observer != nullptr) {
    announce(context, store.issuer, *context.block, store.source, AccessKind::load, Timing::started);
  }
  store.group = transfers.bulk_groups;
  transfers.stores.push_back(std::move(store));
}

void start_delivery(Context& context, Block& block, Delivery delivery) {
  if (block.transfers.bytes > most_delivery_bytes) {
    for (const Delivery& earlier : block.transfers.deliveries) land(context, block, earlier);
    block.transfers.deliveries.clear();
  }
  if (context.observer != nullptr) announce(context, block, delivery, Timing::started);
  block.transfers.bytes += host_bytes(delivery);
  block.transfers.deliveries.push_back(std::move(delivery));
  context.note_release(false);
}

void land_groups(Context& context, std::uint64_t kept) {
  WarpTransfers& transfers = context.warp->transfers;
  land_oldest_copies(context, *context.block, transfers.copies, count_due(transfers.copies, transfers.groups, kept));
}

void land_bulk_groups(Context& context, std::uint64_t kept) {
  const WarpTransfers& transfers = context.warp->transfers;
  land_oldest_stores(context, count_due(transfers.stores, transfers.bulk_groups, kept));
}

void land_leftovers(Context& context) {
  WarpTransfers& transfers = context.warp->transfers;
  land_oldest_copies(context, *context.block, transfers.copies, transfers.copies.size());
  land_oldest_stores(context, transfers.stores.size());
}

void land_deliveries(Context& context, Block& block, std::uint32_t barrier) {
  const auto parity = [&] { return Mbarrier::at(block.shared.data() + barrier).parity(); };
  const bool first_parity = parity();
  std::vector<Delivery>& queue = block.transfers.deliveries;
  auto kept = queue.begin();
  for (Delivery& delivery : queue) {
    if (delivery.barrier == barrier && parity() == first_parity) {
      land(context, block, delivery);
    } else {
      std::swap(*kept++, delivery);
    }
  }
  queue.erase(kept, queue.end());
}

std::vector<std::byte> gather(const Context& context, const Issuer& issuer, const SharedRows& rows, Timing timing) {
  const Block& block = context.cluster->blocks[issuer.rank];
  if (context.observer != nullptr) announce(context, issuer, block, rows, AccessKind::load, timing);
  std::vector<std::byte> data(rows.bytes());
  for_each_piece(rows, [&](std::uint32_t offset, std::uint32_t start, std::uint32_t bytes) {
    std::memcpy(&data[start], block.shared.data() + offset, bytes);
  });
  return data;
}

void announce_range(const Context& context, const Issuer& issuer, AccessKind kind, Space space, std::uint64_t address,
                    std::uint32_t bytes, Timing timing, std::uint32_t barrier) {
  if (context.observer == nullptr) return;
  isa::Row addresses;
  addresses.fill(address);
  Issuer first = issuer;
  first.lanes = lane_bit(first_lane(issuer.lanes));
  context.observer->on_access(event_of(context, first), {kind, space, addresses, bytes, timing, barrier});
}

}  // namespace warpemu::emulator
