// One emulated device, or several that share an address space.
#pragma once

#include <memory>
#include <utility>

#include "emulator/environment.hpp"
#include "emulator/loaded_module.hpp"
#include "emulator/scheduler/scheduler.hpp"

namespace warpemu::emulator {

/// Its modules must not outlive it, and work that it runs must not own it.
class Machine {
 public:
  /// The observer, if any, must outlive the machine.
  explicit Machine(const Settings& settings, Observer* observer = nullptr)
      : environment_(settings, observer), scheduler_(environment_) {}

  [[nodiscard]] Environment& environment() { return environment_; }
  [[nodiscard]] GlobalMemory& memory() { return environment_.memory(); }
  [[nodiscard]] Scheduler& scheduler() { return scheduler_; }

  /// Throws `std::bad_alloc`.
  [[nodiscard]] std::shared_ptr<LoadedModule> load(std::shared_ptr<const isa::Module> module) {
    return std::make_shared<LoadedModule>(std::move(module), environment_);
  }

 private:
  Environment environment_;
  Scheduler scheduler_;
};

}  // namespace warpemu::emulator
