// Fills memory that a GPU would leave as it found it, so that a program that counts on zeros shows it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/observers/observer.hpp"

namespace warpemu::emulator {

/// Fills each block's shared memory and each heap block by itself.
class Poison : public Observer {
 public:
  /// The seed chooses the byte, which is never zero.
  explicit Poison(std::uint64_t seed);

  /// Of a huge allocation only the start, since the rest takes no room until it is touched.
  void fill(const Allocation& allocation) const;

  [[nodiscard]] bool watches_instructions() const override { return false; }
  [[nodiscard]] bool takes_blocks_in_parallel() const override { return true; }
  void on_allocate(const Allocation& allocation) override;
  void on_block_start(const Launch& launch, const Block& block) override;

 private:
  std::byte byte_;
};

}  // namespace warpemu::emulator
