#include "emulator/observers/profiler/plan.hpp"

#include <cstddef>
#include <span>
#include <string_view>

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
  // For now that only says where a stretch starts: see `measure_stretches`.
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

}  // namespace

std::vector<InstructionPlan> plan_instructions(const Routine& routine, const isa::DeviceProfile& device, CpuLevel cpu) {
  const std::vector<isa::Instruction>& body = routine.function->source->body;
  std::vector<InstructionPlan> plans(body.size());
  for (const ir::Block& block : routine.function->blocks) {
    for (const ir::Op& op : block.ops) {
      if (op.origin == nullptr) continue;
      add_to_plan(plans[static_cast<std::size_t>(op.origin - body.data())], op, routine.layout, device, cpu);
    }
  }
  measure_stretches(plans, body);
  return plans;
}

}  // namespace warpemu::emulator::profiler
