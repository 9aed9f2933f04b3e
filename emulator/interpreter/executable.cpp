// Assembles lowered code into steps.
#include "emulator/interpreter/executable.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "emulator/effects/catalogue.hpp"
#include "emulator/interpreter/handlers.hpp"
#include "emulator/interpreter/watching.hpp"
#include "emulator/lowering/announcements.hpp"

namespace warpemu::emulator {
namespace {

using ir::Code;

bool is_literal(const ir::Program& program, ir::Value value, std::uint64_t most) {
  return program.literal_of(value).value_or(most + 1) <= most;
}

Pace pace_of(const ir::Program& program, const ir::Op& op) {
  const Pace unless_guarded = op.guard ? Pace::alone : Pace::whole_warps;
  switch (op.code) {
    case Code::load:
    case Code::store: return op.is_ordered ? Pace::alone : Pace::together;
    case Code::atomic: return op.results.empty() ? Pace::together : Pace::alone;
    case Code::exchange:
    case Code::shuffle: return op.has_members ? unless_guarded : Pace::together;
    case Code::effect: return op.effect == allocate_on_stack ? Pace::together : Pace::alone;
    case Code::barrier: {
      const bool is_plain = static_cast<ir::BarrierMode>(op.immediate) == ir::BarrierMode::sync && !op.guard &&
                            is_literal(program, op.sources[0], barriers_per_block - 1) &&
                            is_literal(program, op.sources[1], 0);
      return is_plain ? Pace::barrier : Pace::alone;
    }
    case Code::exit: return Pace::exit;
    default: return ir::is_pure(op.code) ? Pace::together : Pace::alone;
  }
}

class Assembler {
 public:
  Assembler(Executable& executable, Routine& routine, const Observer* observer)
      : executable_(executable), routine_(routine), observer_(observer) {}

  void add_function(const ir::Function& function) {
    for (const ir::Value value : routine_.layout.uninitialised) {
      routine_.steps.push_back({.run = handlers::clear,
                                .result = place(value),
                                .immediate = static_cast<std::int64_t>(value.width),
                                .op = &function.blocks.front().ops.front(),
                                .pace = Pace::together});
    }
    for (std::uint32_t index = 0; index < function.blocks.size(); ++index) {
      routine_.block_starts.push_back(static_cast<std::uint32_t>(routine_.steps.size()));
      const ir::Block& block = function.blocks[index];
      for (const ir::Op& op : block.ops) {
        if (op.code < Code::jump) add(op);
      }
      if (!block.successors.empty()) add_terminator(block, index);
    }
    for (const auto& [step, block] : branches_) {
      routine_.steps[step].immediate = std::int64_t{routine_.block_starts[block]} - static_cast<std::int64_t>(step);
    }
  }

  void add(const ir::Op& op) {
    executable_.most_operands = std::max(executable_.most_operands, op.sources.size() + op.results.size());
    if (op.code == Code::enter) {
      routine_.enter = &op;
      return;
    }
    announce(op);
    if (op.code == Code::mark || announces_results(op)) return;
    const Pace pace = pace_of(executable_.program, op);
    if (op.guard) {
      routine_.steps.push_back({.run = handlers::guard,
                                .sources = {place(op.guard->predicate)},
                                .immediate = op.guard->negated ? all_lanes : 0,
                                .op = &op,
                                .pace = pace == Pace::exit ? Pace::guarded_exit : pace});
    }
    add_step(handler_for(op), op).pace = pace;
    if (observer_ == nullptr || !observer_->watches_accesses()) return;
    if (ir::is_access(op.code)) watch_last_step(handlers::watch_access);
    if (op.has_members && op.code != Code::effect) watch_last_step(handlers::watch_exchange);
  }

 private:
  [[nodiscard]] std::int32_t place(ir::Value value) const { return executable_.place_of(routine_, value); }

  [[nodiscard]] Handler handler_for(const ir::Op& op) const {
    const Handler hot = executable_.cpu->find_handler(op);
    const Handler handler = hot != nullptr ? hot : handlers::general_handler(op);
    if (handler == nullptr) throw std::logic_error("lowering made an operation that the interpreter cannot run");
    return handler;
  }

  Step& add_step(Handler handler, const ir::Op& op) {
    Step& step = routine_.steps.emplace_back(
        Step{.run = handler, .immediate = static_cast<std::int64_t>(op.immediate), .op = &op});
    if (!op.results.empty()) step.result = place(op.results[0]);
    for (std::size_t i = 0; i < std::min(op.sources.size(), step.sources.size()); ++i) {
      step.sources[i] = place(op.sources[i]);
    }
    return step;
  }

  void announce(const ir::Op& op) {
    if (observer_ != nullptr && observer_->watches_step(op))
      add_step(handlers::announce_step, op).pace = Pace::together;
  }

  void watch_last_step(Handler watcher) {
    routine_.watched.resize(routine_.steps.size());
    routine_.watched.back() = std::exchange(routine_.steps.back().run, watcher);
  }

  void add_branch(Handler handler, Pace pace, const ir::Op& op, std::uint32_t target) {
    branches_.emplace_back(routine_.steps.size(), target);
    add_step(handler, op).pace = pace;
  }

  void add_terminator(const ir::Block& block, std::uint32_t index) {
    const ir::Op& op = block.ops.back();
    if (op.code != Code::jump) announce(op);
    if (op.code == Code::branch_table) {
      add_step(handlers::defer, op).immediate = index;
      return;
    }
    std::uint32_t last = block.successors.back();
    if (op.code == Code::branch) {
      std::uint32_t taken = block.successors.front();
      const bool inverted = taken == index + 1;
      if (inverted) std::swap(taken, last);
      add_branch(handlers::branch_handler(inverted, taken <= index), inverted ? Pace::inverted_branch : Pace::branch,
                 op, taken);
    }
    if (last != index + 1) add_branch(last <= index ? handlers::jump_back : handlers::jump, Pace::jump, op, last);
  }

  Executable& executable_;
  Routine& routine_;
  const Observer* observer_;
  /// Steps whose target block has no place yet.
  std::vector<std::pair<std::size_t, std::uint32_t>> branches_;
};

bool is_stepped_by(const Observer* observer) { return observer != nullptr && observer->watches_instructions(); }

void lay_out_invariants(Executable& executable) {
  const std::vector<ir::Invariant>& invariants = executable.program.invariants;
  std::int32_t bytes = 0;
  for (const ir::Invariant& invariant : invariants) {
    bytes += static_cast<std::int32_t>(invariant.width == ir::Width::doubleword ? 2 * row_bytes : row_bytes);
    executable.invariant_places.push_back(-bytes);
  }
  executable.literals.resize(static_cast<std::size_t>(bytes));
  std::byte* end = executable.literals.data() + bytes;
  for (std::size_t i = 0; i < invariants.size(); ++i) {
    if (!invariants[i].literal) continue;
    isa::Row row;
    row.fill(*invariants[i].literal);
    executable.cpu->write_row(end + executable.invariant_places[i], invariants[i].width, row, all_lanes);
  }
}

}  // namespace

Executable::Executable(std::shared_ptr<const ModuleImage> module_image, std::uint32_t kernel_index,
                       const Settings& settings, const Observer* observer)
    : image(std::move(module_image)),
      program(lower_kernel(*image, kernel_index,
                           {settings.device, settings.schedule_seed, is_stepped_by(observer), settings.fmad,
                            observer != nullptr && observer->watches_marks()})),
      parameters(lay_out_parameters(image->module(), kernel())),
      cpu_level(settings.cpu),
      cpu(&kernels_for(settings.cpu)),
      is_stepped(is_stepped_by(observer)),
      routines(program.functions.size()) {
  lay_out_invariants(*this);
  for (const ir::Op& op : program.prologue) Assembler(*this, prologue, nullptr).add(op);

  const unsigned limit =
      settings.max_registers != 0 ? settings.max_registers : settings.device->max_registers_per_thread;
  const unsigned max_registers = std::min(limit, kernel().tuning.max_registers.value_or(limit));
  for (std::size_t i = 0; i < routines.size(); ++i) {
    const ir::Function& function = program.functions[i];
    routines[i] = {.function = &function, .layout = allocate_registers(function, max_registers)};
    Assembler(*this, routines[i], observer).add_function(function);
    const auto index = static_cast<std::uint32_t>(function.source - image->module().functions.data());
    if (i != 0) routine_at_address[function_address(image->module(), index)] = &routines[i];
  }
}

}  // namespace warpemu::emulator
