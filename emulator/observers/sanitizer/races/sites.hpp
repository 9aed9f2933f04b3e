// The instructions that have accessed memory, numbered so that a stamp can name one.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "emulator/observers/observer.hpp"
#include "emulator/observers/ordering.hpp"
#include "emulator/observers/sanitizer/races/stamp.hpp"

namespace warpemu::emulator::races {

struct Traits {
  AccessKind kind = AccessKind::load;
  Ordering ordering;
  /// A whole warp makes it as one, as in `ldmatrix`.
  bool is_collective = false;
  /// A copy that reports to an mbarrier makes it. Its stamp names that barrier in place of a thread.
  bool is_delivery = false;

  friend auto operator<=>(const Traits&, const Traits&) = default;
};

struct NumberedSite {
  unsigned number = 0;
  Traits traits;
};

/// Any thread may use it. Past some 32,000 instructions, further ones are checked, but not named as the earlier access.
class Sites {
 public:
  struct Origin {
    /// Null for a transfer, and past the limit.
    std::shared_ptr<const isa::Module> module;
    Site site;
    /// The same for the instructions of one source line.
    const void* line = nullptr;
  };

  /// Saves a block the lock.
  class Cache {
    friend Sites;
    struct Entry {
      const isa::Instruction* instruction = nullptr;
      AccessKind kind{};
      bool is_delivery = false;
      NumberedSite site;
    };
    std::array<Entry, 256> entries_;
  };

  [[nodiscard]] NumberedSite find(Cache& cache, const WarpEvent& where, AccessKind kind, bool is_delivery) {
    const isa::Instruction* instruction = where.site.instruction;
    const std::size_t index = reinterpret_cast<std::uintptr_t>(instruction) / sizeof *instruction;
    Cache::Entry& entry = cache.entries_[(index + static_cast<std::size_t>(kind)) % cache.entries_.size()];
    if (entry.instruction != instruction || entry.kind != kind || entry.is_delivery != is_delivery) [[unlikely]] {
      entry = {instruction, kind, is_delivery, add(where, kind, is_delivery)};
    }
    return entry.site;
  }

  /// For what no instruction does.
  [[nodiscard]] NumberedSite nameless(const Traits& traits);

  [[nodiscard]] const Traits& traits(unsigned number) const { return traits_[number]; }
  [[nodiscard]] Origin origin(unsigned number) const;

 private:
  NumberedSite add(const WarpEvent& where, AccessKind kind, bool is_delivery);
  NumberedSite add_nameless(const Traits& traits);
  NumberedSite append(Origin origin, const Traits& traits);

  /// It never grows, so that it can be read without the lock.
  std::vector<Traits> traits_{std::size_t{1} << Stamp::site_bits};
  mutable std::mutex mutex_;
  std::vector<Origin> origins_;
  std::map<std::tuple<const isa::Instruction*, AccessKind, bool>, NumberedSite> named_;
  std::map<Traits, NumberedSite> nameless_;
  std::map<std::string, const void*> lines_;
  /// Those whose instructions are keys, here or in a cache.
  std::map<const isa::Module*, std::shared_ptr<const isa::Module>> modules_;
};

}  // namespace warpemu::emulator::races
