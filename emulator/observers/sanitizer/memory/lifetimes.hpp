// Where allocations were made and freed.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "emulator/observers/sanitizer/finding.hpp"
#include "emulator/observers/sanitizer/memory/host_stack.hpp"

namespace warpemu::emulator {

/// A call by a kernel, or else by the host.
struct CallSite {
  std::shared_ptr<const isa::Module> module;
  const isa::Function* kernel = nullptr;
  Site site;
  HostStack host;

  [[nodiscard]] Evidence evidence(std::string what) const;
  friend bool operator<(const CallSite& a, const CallSite& b);
};

struct Lifetime {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  const CallSite* allocated = nullptr;
  const CallSite* freed = nullptr;
};

/// Any thread may use it.
class Lifetimes {
 public:
  struct Leak {
    const CallSite* allocated;
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
  };

  /// Gives the same pointer for the same site, for as long as this lives.
  [[nodiscard]] const CallSite* remember(CallSite site);

  void begin(std::uint64_t address, std::uint64_t bytes, CallSite where);
  [[nodiscard]] bool is_live(std::uint64_t address) const;
  /// For one that is live.
  void end(std::uint64_t address, CallSite where);

  /// Only the latest are remembered.
  [[nodiscard]] std::optional<Lifetime> find_freed(std::uint64_t address) const;
  /// What is live, by where it was allocated.
  [[nodiscard]] std::vector<Leak> leaks() const;

 private:
  mutable std::mutex mutex_;
  std::set<CallSite> sites_;
  std::map<std::uint64_t, Lifetime> live_;
  std::deque<Lifetime> freed_;
};

}  // namespace warpemu::emulator
