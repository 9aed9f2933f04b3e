// Looking at a cluster that is not running: where its threads are, and whether they get anywhere.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "emulator/interpreter/state.hpp"

namespace warpemu::emulator {

/// The calls that led a thread to where it is, innermost first.
[[nodiscard]] std::vector<Site> calls_of(const Warp& warp, unsigned lane);

[[nodiscard]] Fault fault_of_thread(const Cluster& cluster, const Block& block, const Warp& warp, const Trap& trap);

/// For what is no one thread's doing. It blames a thread that could run, if there is one.
[[nodiscard]] Fault fault_in(const Cluster& cluster, FaultKind kind, std::string message);

/// Who waits where, and for what.
[[nodiscard]] std::vector<Note> describe_waits(const Cluster& cluster);

/// For a cluster in which no warp can run.
[[nodiscard]] Fault describe_deadlock(const Cluster& cluster);

/// A hash of all that decides what the cluster does next, apart from global memory.
[[nodiscard]] std::uint64_t fingerprint(const Cluster& cluster);

}  // namespace warpemu::emulator
