// Runs blocks in compiled code, and serves it.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "emulator/jit/hand_over.hpp"
#include "emulator/jit/variants.hpp"

namespace warpemu::emulator::jit {

/// One for each worker.
class Runner : private Interface {
 public:
  explicit Runner(Context& context);

  /// Before the blocks of one job, which run in order and all in `cluster`. Their launch has no clusters of several
  /// blocks.
  void begin(const Compiled& compiled, const Launch& launch, Cluster& cluster);

  /// Says whether the block has ended. If not, the cluster is the interpreter's, to go on with or to stop.
  /// Throws a `Fault`.
  [[nodiscard]] bool run(std::uint64_t index);

 private:
  static Runner& self_of(Interface* interface) { return static_cast<Runner&>(*interface); }
  void start_block(std::uint64_t index);
  std::uint32_t interpret(Place place, LaneMask lanes) noexcept;
  std::byte* aim_window(AccessWindow& window, std::uint64_t address, std::uint64_t bytes) const;
  bool should_stop();

  Context& context_;
  const Compiled* compiled_ = nullptr;
  const Launch* launch_ = nullptr;
  Cluster* cluster_ = nullptr;
  /// Whether the cluster is as the last block found it, but for its place in the grid and its shared memory.
  bool is_cluster_fresh_ = false;
  std::vector<AccessWindow> windows_;
  AlignedBytes scratch_;
  AlignedBytes activations_;

  std::uint64_t budgets_spent_ = 0;
  std::optional<InterruptedStep> interrupted_;
  std::exception_ptr failure_;
};

}  // namespace warpemu::emulator::jit
