#include "emulator/observers/profiler/ledger.hpp"

#include <algorithm>
#include <string_view>
#include <tuple>

namespace warpemu::emulator::profiler {
namespace {

/// Whether lanes can go different ways at it.
bool is_branch(const isa::Instruction& instruction) {
  const std::string_view mnemonic = instruction.form->mnemonic;
  if (mnemonic == "call") return instruction.guard || instruction.operands[1].kind != isa::Operand::Kind::function;
  return mnemonic == "brx" || (instruction.guard && (mnemonic == "bra" || mnemonic == "ret" || mnemonic == "exit"));
}

/// Any order would do among launches of the same size, as long as it is not that of their arrival.
auto rank_of(const LaunchSize& size) {
  return std::tuple(static_cast<double>(volume(size.grid)) * size.needs.threads, size.block, size.grid,
                    size.needs.shared_bytes);
}

}  // namespace

Ledger::Ledger(const Executable& executable, const isa::DeviceProfile& device)
    : summary_{.module = executable.image->shared_module(), .kernel = &executable.kernel()} {
  for (const Routine& routine : executable.routines) {
    const isa::Function* source = routine.function->source;
    routines_[source] = functions_.size();
    functions_.push_back({source, source->body.data(), plans_.size()});
    const std::vector<InstructionPlan> plans = plan_instructions(routine, device, executable.cpu_level);
    plans_.insert(plans_.end(), plans.begin(), plans.end());
    summary_.registers = std::max(summary_.registers, routine.layout.registers);
    summary_.spill_slots = std::max(summary_.spill_slots, routine.layout.spill_slots);
  }
}

Sheet& Ledger::sheet_of(const Context& worker) {
  const std::scoped_lock lock(mutex_);
  return sheets_.try_emplace(&worker, plans_.size()).first->second;
}

Tally& Ledger::open(Sheet& sheet, std::size_t slot) {
  const std::scoped_lock lock(mutex_);
  return *(sheet[slot] = std::make_unique<Tally>());
}

void Ledger::note_launch(const LaunchSize& size, unsigned multiprocessors) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t blocks = volume(size.grid);
  ++summary_.launches;
  summary_.blocks += blocks;
  summary_.block_places += std::max<std::uint64_t>(blocks, multiprocessors);
  summary_.warps += blocks * ((size.needs.threads + warp_size - 1) / warp_size);
  summary_.threads += blocks * size.needs.threads;
  if (rank_of(size) > rank_of(summary_.largest_launch)) summary_.largest_launch = size;
}

void Ledger::note_traffic(const Traffic& traffic) {
  const std::scoped_lock lock(mutex_);
  summary_.traffic += traffic;
}

KernelCounts Ledger::sum_up() const {
  const std::scoped_lock lock(mutex_);
  KernelCounts kernel = summary_;
  for (const Function& function : functions_) {
    kernel.functions.push_back(sum_up(function));
    for (const Counts& counts : kernel.functions.back().instructions) kernel.total += counts;
  }
  return kernel;
}

Counts Ledger::gather(std::size_t slot) const {
  Counts counts;
  for (const auto& [worker, sheet] : sheets_) {
    for (std::size_t i = 0; sheet[slot] && i < counts.values.size(); ++i) {
      counts.values[i] += std::atomic_ref(sheet[slot]->counts.values[i]).load(std::memory_order_relaxed);
    }
  }
  return counts;
}

FunctionCounts Ledger::sum_up(const Function& function) const {
  using enum Counter;
  FunctionCounts sums{.source = function.source};
  const std::vector<isa::Instruction>& body = function.source->body;
  for (std::size_t index = 0, stretch_end = 0; index < body.size(); ++index) {
    const InstructionPlan& plan = plans_[function.first_slot + index];
    Counts counts = gather(function.first_slot + index);
    if (plan.stretch_length != 0) {
      stretch_end = index + plan.stretch_length;
    } else if (index < stretch_end) {
      counts[warp_instructions] = sums.instructions.back()[warp_instructions];
      counts[thread_instructions] = counts[enabled_threads] = sums.instructions.back()[thread_instructions];
    }
    counts[branches] = is_branch(body[index]) ? counts[warp_instructions] : 0;
    // Any guard that splits a warp has been counted, but only those of branches are meant.
    counts[divergent_branches] = std::min(counts[divergent_branches], counts[branches]);
    counts[spill_load_bytes] = counts[enabled_threads] * plan.spill_load_bytes;
    counts[spill_store_bytes] = counts[enabled_threads] * plan.spill_store_bytes;
    sums.instructions.push_back(counts);
    sums.is_issued.push_back(plan.is_issued);
  }
  return sums;
}

}  // namespace warpemu::emulator::profiler
