// Counts what the warps of a running block do.
#pragma once

#include <cstddef>

#include "emulator/observers/profiler/caches.hpp"
#include "emulator/observers/profiler/ledger.hpp"

namespace warpemu::emulator::profiler {

/// A block's notes.
class BlockCounter {
 public:
  [[nodiscard]] static bool counts(const ir::Op& op);

  void start(Ledger& ledger);
  void count_step(const Step& step, Members members, const Context& context);
  void count_effect(const WarpEvent& where, const AccessEvent& access);
  void count_child_launch(const WarpEvent& where);

  /// Since `start`.
  [[nodiscard]] std::uint64_t warp_instructions() const { return warp_instructions_; }

  BlockCaches caches;

 private:
  [[nodiscard]] Tally& tally_of(std::size_t slot, const Context& worker);

  Ledger* ledger_ = nullptr;
  /// A block that is set aside may go on with another worker.
  const Context* worker_ = nullptr;
  Sheet* sheet_ = nullptr;
  std::uint64_t warp_instructions_ = 0;
};

}  // namespace warpemu::emulator::profiler
