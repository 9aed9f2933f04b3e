#include "emulator/observers/profiler/ledger.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "emulator/interpreter/addressing.hpp"
#include "emulator/lowering/stretches.hpp"
#include "isa/hardware.hpp"

namespace warpemu::emulator::profiler {
namespace {

using ir::Code;
using Access = InstructionPlan::Access;

Access access_of(const ir::Op& op) {
  const isa::Modifiers& modifiers = op.origin->modifiers;
  if (ir::is_access(op.code)) {
    return modifiers.space == isa::Space::constant || op.space == isa::Space::param ? Access::none : Access::requests;
  }
  if (modifiers.has("bulk")) return Access::ranges;
  const std::string_view mnemonic = op.origin->form->mnemonic;
  const bool is_request = mnemonic == "cp" ? !modifiers.has("mbarrier")
                                           : mnemonic == "ldmatrix" || mnemonic == "stmatrix" || mnemonic == "wmma" ||
                                                 op.origin->form->unit == isa::Unit::texture;
  return is_request ? Access::requests : Access::none;
}

Route load_route_of(const ir::Op& op, const isa::Hardware::Caches& caches) {
  const isa::Modifiers& modifiers = op.origin->modifiers;
  if (op.is_ordered || modifiers.has("cg") || modifiers.has("bulk")) return Route::l2;
  if (modifiers.has("nc")) return caches.read_only_bytes != 0 ? Route::read_only : Route::l1;
  return caches.l1_caches_global ? Route::l1 : Route::l2;
}

/// From sm_80 on, shared memory adds 1 for all lanes at an address at once, unless they want the old value.
bool counts_lanes_at_once(const ir::Op& op, const isa::DeviceProfile& device) {
  const bool is_integer_sum = op.shared_update == nullptr && isa::bits_of(op.type) == 32;
  if (device.architecture < 80 || !is_integer_sum || !op.results.empty()) return false;
  const isa::Operand& addend = op.origin->operands.at(op.origin->form->mnemonic == "atom" ? 2 : 1);
  return addend.kind == isa::Operand::Kind::immediate && addend.value == 1;
}

Sharing sharing_of(const ir::Op& op, const isa::DeviceProfile& device) {
  if (op.code == Code::atomic && counts_lanes_at_once(op, device)) return Sharing::broadcast;
  if (op.code == Code::atomic || op.origin->form->mnemonic == "cp") return Sharing::none;
  return op.code == Code::load ? sharing_of_loads(device) : Sharing::broadcast;
}

std::uint32_t spilled_bytes(const FrameLayout& layout, ir::Value value) {
  const std::uint32_t first_spill_slot = layout.bytes - layout.spill_slots * row_bytes;
  if (value.is_invariant || static_cast<std::uint32_t>(layout.offsets[value.index]) < first_spill_slot) return 0;
  return isa::bytes_of(ir::plain_type(value.width));
}

void add_to_plan(InstructionPlan& plan, const ir::Op& op, const FrameLayout& layout, const isa::DeviceProfile& device,
                 CpuLevel cpu) {
  if (op.code == Code::mark) plan.stretch_length = 1;
  if (op.code == Code::mark || op.code == Code::notify) return;
  // A jump may also stand for running on into a label.
  plan.is_issued |= op.code == Code::jump ? op.origin->form->mnemonic == "bra" : op.code != Code::move;
  for (const ir::Value source : op.sources) plan.spill_load_bytes += spilled_bytes(layout, source);
  for (const ir::Value result : op.results) plan.spill_store_bytes += spilled_bytes(layout, result);
  if (!ir::is_access(op.code) && op.code != Code::effect) return;
  plan.access = access_of(op);
  plan.load_route = load_route_of(op, device.hardware->caches);
  plan.terms = {cpu, kind_of_access(op), sharing_of(op, device), op.code != Code::effect ? ir::bytes_of_access(op) : 0,
                device.hardware->caches.bank_bytes};
}

/// A stretch goes on to the next mark, or to code that nothing leads to, which has lost its own.
void measure_stretches(std::span<InstructionPlan> plans, const std::vector<isa::Instruction>& body) {
  for (std::size_t first = 0, end = 1; first < body.size(); first = end++) {
    if (plans[first].stretch_length == 0) continue;
    while (end < body.size() && plans[end].stretch_length == 0 && !ends_stretch(body[end - 1])) ++end;
    plans[first].stretch_length = static_cast<std::uint32_t>(end - first);
  }
}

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
    plans_.resize(plans_.size() + source->body.size());
    for (const ir::Block& block : routine.function->blocks) {
      for (const ir::Op& op : block.ops) {
        if (op.origin != nullptr)
          add_to_plan(plans_[slot_of({source, op.origin})], op, routine.layout, device, executable.cpu_level);
      }
    }
    measure_stretches(std::span(plans_).last(source->body.size()), source->body);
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
    counts[divergent_branches] = std::min(counts[divergent_branches], counts[branches]);
    counts[spill_load_bytes] = counts[enabled_threads] * plan.spill_load_bytes;
    counts[spill_store_bytes] = counts[enabled_threads] * plan.spill_store_bytes;
    sums.instructions.push_back(counts);
    sums.is_issued.push_back(plan.is_issued);
  }
  return sums;
}

}  // namespace warpemu::emulator::profiler
