// Running a cluster, which as a rule is one block, a turn at a time.
#pragma once

#include <cstdint>
#include <random>

#include "emulator/interpreter/context.hpp"

namespace warpemu::emulator {

/// Runs the kernel's prologue. The launch must be complete otherwise.
void compute_invariants(Launch& launch, Context& context);

/// Makes `cluster` the `index`th of the launch, keeping the memory that it had.
void start_cluster(Cluster& cluster, const Launch& launch, std::uint64_t index);

/// Makes a cluster of one block, whose warps are still as they started, the next of its launch.
void advance_cluster(Cluster& cluster);

/// Points a context at a cluster, and then at one of its blocks.
void enter_cluster(Context& context, Cluster& cluster);
void enter_block(Context& context, Block& block);

/// For a handler of any exception that `context.warp` has met.
[[noreturn]] void rethrow_as_fault(const Cluster& cluster, const Context& context);

struct TurnRules {
  /// How often all its warps may be seen to wait for the outside before the turn ends.
  std::uint32_t idle_rounds = 1;
  /// With this, warps run in a random order, for short and random slices.
  std::mt19937_64* random = nullptr;
};

enum class TurnEnd : std::uint8_t {
  finished,
  /// In its last round, every warp that could run only waited.
  idle,
  busy,
};

/// A turn lasts some hundred microseconds at most. Afterwards `context.contacts` says what happened in it.
/// Throws a `Fault`, after which the cluster must not be used again.
[[nodiscard]] TurnEnd run_turn(Cluster& cluster, Context& context, const TurnRules& rules);

}  // namespace warpemu::emulator
