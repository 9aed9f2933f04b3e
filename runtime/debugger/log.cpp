#include "runtime/debugger/log.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "emulator/lowering/announcements.hpp"
#include "frontend/frontend.hpp"
#include "runtime/api/cpp_names.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/debugger/engine/live.hpp"
#include "runtime/debugger/labels.hpp"
#include "runtime/debugger/shown_types.hpp"

namespace warpemu::debugger {
namespace {

using emulator::WarpEvent;
using emulator::ir::Op;
using isa::Type;

constexpr std::size_t results_column = 88;

/// What the log has worked out about a function.
struct Spelling {
  Spelling(const isa::Module& module, const isa::Function& function) : types(shown_types(function)) {
    for (const isa::Instruction& instruction : function.body) {
      instructions.push_back(frontend::print_instruction(module, function, instruction));
    }
    for (std::uint32_t index = 0; index < types.size(); ++index) {
      if (types[index] == Type::b128) wide.push_back(index);
    }
  }

  std::vector<Type> types;
  std::vector<std::string> instructions;
  /// For each upper half, its register.
  std::vector<std::uint32_t> wide;
};

Register read(const emulator::Context& context, std::byte* frame, emulator::ir::Value value, Type type,
              LaneMask lanes) {
  Register reg{.type = type, .written = lanes};
  const emulator::Registers registers(context, *context.routine, frame);
  const unsigned bits = std::min(isa::bits_of(type), 64U);
  for (const unsigned lane : emulator::EachLane(lanes)) {
    reg.values[lane] = registers.get(value, lane) & (~std::uint64_t{0} >> (64 - bits));
  }
  if (looks_like_pointer(reg, emulator::first_lane(lanes))) reg.type = Type::b64;
  return reg;
}

std::string label_in_log(const Register& reg, unsigned lane) {
  return reg.type == Type::b64 ? fmt::format("{:#x}", reg.values[lane]) : label_value(reg, lane);
}

/// A line stays open for its instruction's results. Those that come after a wait or a call get a line of their own.
class Log final : public emulator::Observer {
 public:
  [[nodiscard]] bool watches_step(const Op& op) const override { return is_followed(op); }

  void on_instruction(const WarpEvent& where) override {
    const LaneMask passing = passing_lanes(*where.op, where.context, where.lanes);
    open_line(std::to_string(moment_++), where.context, where.site.instruction, where.lanes, passing);
    // What the callee prints belongs after it.
    if (where.site.instruction->form->mnemonic == "call") close_line();
  }

  void on_step(const emulator::Step& step, emulator::Members members, const emulator::Context& context) override {
    const Op& op = *step.op;
    if (!emulator::announces_results(op) || op.origin == nullptr) return;
    const emulator::Member& member = members.front();
    const LaneMask lanes = passing_lanes(op, context, member.lanes);
    if (lanes == 0) return;
    if (open_ != Open{member.warp, op.origin, lanes}) open_line("", context, op.origin, lanes, lanes);
    const Spelling& spelling = spelling_of(context);
    const std::span results = emulator::announced_results(op);
    for (const emulator::ir::Value result : results) {
      if (result.index >= spelling.types.size()) continue;
      Register reg = read(context, member.frame, result, spelling.types[result.index], lanes);
      for (const emulator::ir::Value upper : results) {
        if (upper.index < spelling.types.size() || spelling.wide[upper.index - spelling.types.size()] != result.index)
          continue;
        reg.upper = read(context, member.frame, upper, Type::b64, lanes).values;
      }
      add_result(context.routine->function->source->registers[result.index].name, reg);
    }
  }

  void on_access(const WarpEvent& where, const emulator::AccessEvent& access) override {
    if (where.op == nullptr || where.op->code != emulator::ir::Code::store || line_.empty()) return;
    const Op& store = *where.op;
    const Type written = where.site.instruction->modifiers.type();
    const Type type = isa::bits_of(written) == isa::bits_of(store.type) && written != Type::b128 ? written
                      : store.type == Type::b128                                                 ? Type::b64
                                                                                                 : store.type;
    Register addresses{.type = Type::b64, .values = access.addresses, .written = where.lanes};
    for (const emulator::ir::Value source : std::span(store.sources).subspan(1)) {
      add_result(fmt::format("[{}]", summarise(addresses, where.lanes, label_in_log)),
                 read(where.context, where.frame, source, type, where.lanes));
      for (std::uint64_t& address : addresses.values) address += isa::bytes_of(type);
    }
  }

  void on_exit(const WarpEvent& /*where*/) override { close_line(); }
  void on_barrier_arrival(const WarpEvent& /*where*/, unsigned /*number*/, bool /*waits*/) override { close_line(); }
  void on_work_end(const emulator::WorkEvent& /*work*/) override { close_line(); }

 private:
  struct Open {
    const emulator::Warp* warp = nullptr;
    const isa::Instruction* instruction = nullptr;
    LaneMask lanes = 0;

    friend bool operator==(const Open&, const Open&) = default;
  };

  const Spelling& spelling_of(const emulator::Context& context) {
    const isa::Function* function = context.routine->function->source;
    return spellings_.try_emplace(function, context.executable().image->module(), *function).first->second;
  }

  void open_line(std::string_view number, const emulator::Context& context, const isa::Instruction* instruction,
                 LaneMask lanes, LaneMask passing) {
    close_line();
    const isa::Function* function = context.routine->function->source;
    const std::pair heading(WarpId{context.launch->facts.grid_id, context.block->facts.index, context.warp->index},
                            function);
    if (std::exchange(heading_, heading) != heading) {
      cli::console::print(fmt::format("[{}] {} in {}\n", label_warp(heading.first),
                                      internal::readable_name(function->name), function->unit));
    }
    open_ = {context.warp, instruction, passing};
    line_ =
        fmt::format("{:>7} {} {:>5}  {}", number, draw_lanes(lanes, passing), instruction->position.line,
                    spelling_of(context).instructions[static_cast<std::size_t>(instruction - function->body.data())]);
  }

  void add_result(std::string_view name, const Register& reg) {
    line_.resize(std::max(line_.size() + 2, results_column), ' ');
    line_ += fmt::format("{} = {}", name, summarise(reg, reg.written, label_in_log));
  }

  void close_line() {
    if (!line_.empty()) cli::console::print(std::exchange(line_, {}) + '\n');
    open_ = {};
  }

  std::map<const isa::Function*, Spelling> spellings_;
  Moment moment_ = 0;
  std::pair<WarpId, const isa::Function*> heading_;
  Open open_;
  std::string line_;
};

}  // namespace

std::unique_ptr<emulator::Observer> make_log() { return std::make_unique<Log>(); }

}  // namespace warpemu::debugger
