// Queuing asynchronous copies, and landing them. Whoever starts a copy has checked its addresses.
//
// An observer hears of each access when it happens, as made by the copy's issuer at the copy's instruction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "emulator/interpreter/context.hpp"

namespace warpemu::emulator {

/// These three make room by landing what is oldest, so that a kernel which never waits needs bounded memory.
/// The caller fills in the copies, whose data is zero.
[[nodiscard]] ThreadCopies& start_copies(Context& context);
void start_store(Context& context, BulkStore store);
void start_delivery(Context& context, Block& block, Delivery delivery);

/// Tells the observer of copies that have been filled in.
void announce_start(const Context& context, const ThreadCopies& copies);

/// Land what the running warp has committed, except for its `kept` newest groups.
void land_groups(Context& context, std::uint64_t kept);
void land_bulk_groups(Context& context, std::uint64_t kept);
/// Lands all that the running warp has started, committed or not, when it has exited.
void land_leftovers(Context& context);

/// Lands what is on its way to the mbarrier at this offset of the block, until its phase completes.
void land_deliveries(Context& context, Block& block, std::uint32_t barrier);

/// Reads rows of the issuer's own shared memory.
[[nodiscard]] std::vector<std::byte> gather(const Context& context, const Issuer& issuer, const SharedRows& rows,
                                            Timing timing = Timing::at_once);

/// Tells the observer, if there is one, of an access by the issuer's first lane.
void announce_range(const Context& context, const Issuer& issuer, AccessKind kind, isa::Space space,
                    std::uint64_t address, std::uint32_t bytes, Timing timing = Timing::at_once,
                    std::uint32_t barrier = AccessEvent::no_mbarrier);

}  // namespace warpemu::emulator
