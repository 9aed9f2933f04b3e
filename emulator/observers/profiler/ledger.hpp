// Where one kernel's counts gather. Each worker writes on a sheet of its own, so none waits for another.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "emulator/interpreter/context.hpp"
#include "emulator/observers/profiler/counts.hpp"
#include "emulator/observers/profiler/plan.hpp"
#include "emulator/observers/profiler/pricing.hpp"

namespace warpemu::emulator::profiler {

/// One worker's counts for one instruction. Those of a stretch are all with its first.
struct Tally {
  /// A report may be reading them.
  void add(Counter counter, std::uint64_t amount) {
    const std::atomic_ref value(counts[counter]);
    value.store(value.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
  }

  Counts counts;
  std::tuple<std::unique_ptr<LastRequest<std::uint32_t>>, std::unique_ptr<LastRequest<std::uint64_t>>> last;
};

/// By slot; null until the worker needs it.
using Sheet = std::vector<std::unique_ptr<Tally>>;

/// Numbers the instructions of all the kernel's functions in a row, as slots. Any thread may use it.
class Ledger {
 public:
  Ledger(const Executable& executable, const isa::DeviceProfile& device);

  /// `routine` is an index into `Executable::routines`.
  [[nodiscard]] std::size_t slot_of(std::size_t routine, const isa::Instruction* instruction) const {
    return functions_[routine].first_slot + static_cast<std::size_t>(instruction - functions_[routine].body);
  }
  [[nodiscard]] std::size_t slot_of(const Site& site) const {
    return slot_of(routines_.at(site.function), site.instruction);
  }
  [[nodiscard]] const InstructionPlan& plan(std::size_t slot) const { return plans_[slot]; }

  [[nodiscard]] Sheet& sheet_of(const Context& worker);
  [[nodiscard]] Tally& open(Sheet& sheet, std::size_t slot);

  void note_launch(const LaunchSize& size, unsigned multiprocessors);
  void note_traffic(const Traffic& traffic);

  [[nodiscard]] KernelCounts sum_up() const;

 private:
  struct Function {
    const isa::Function* source;
    const isa::Instruction* body;
    std::size_t first_slot;
  };

  [[nodiscard]] Counts gather(std::size_t slot) const;
  [[nodiscard]] FunctionCounts sum_up(const Function& function) const;

  std::vector<Function> functions_;
  std::map<const isa::Function*, std::size_t> routines_;
  std::vector<InstructionPlan> plans_;

  mutable std::mutex mutex_;
  std::map<const Context*, Sheet> sheets_;
  /// All but the counts.
  KernelCounts summary_;
};

}  // namespace warpemu::emulator::profiler
