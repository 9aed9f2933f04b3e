#include "emulator/jit/hand_over.hpp"

#include <cstring>

#include "emulator/interpreter/handlers.hpp"
#include "emulator/interpreter/warp/groups.hpp"

namespace warpemu::emulator::jit {
namespace {

template <class T>
T read(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

const Activation& header_of(const std::byte* activation) { return *reinterpret_cast<const Activation*>(activation); }

class Restorer {
 public:
  Restorer(Context& context, const Legend& legend, const Interface& interface, Warp& warp)
      : context_(context), legend_(legend), interface_(interface), warp_(warp) {
    context.warp = &warp;
  }

  /// A warp that has had its turn in this round is at a barrier, and one that has not is just past the last.
  void restore_at_barrier(const std::byte* activation, bool has_passed) {
    const SavedGroup& saved = legend_.sites[legend_.barriers[header_of(activation).resumption - 1]].groups.front();
    restore_registers(0, 0, activation, saved, warp_.live);
    add_group(0, saved.pc + (has_passed ? 1 : 0), warp_.live);
  }

  /// The running warp, from the kernel down through its calls.
  void restore_stopped(const std::byte* activation, const std::optional<InterruptedStep>& interrupted) {
    const std::byte* callee = interface_.calls;
    for (std::uint32_t frame = 0;; activation = std::exchange(callee, callee + legend_.activation_bytes)) {
      const Stop& stop = legend_.sites[header_of(activation).site];
      for (const SavedGroup& saved : stop.groups) {
        const auto lanes = read<LaneMask>(activation + saved.offset);
        restore_registers(stop.routine, frame, activation, saved, lanes);
        if (&saved != &stop.groups.front()) add_group(frame, saved.pc, lanes);
      }
      const Group running{frame, stop.groups.front().pc, header_of(activation).lanes};
      if (!stop.is_in_call)
        return interrupted ? finish_step(running, *interrupted) : add_group(frame, running.pc, running.lanes);
      frame = enter_call(running, callee);
    }
  }

 private:
  void add_group(std::uint32_t frame, std::uint32_t pc, LaneMask lanes) {
    if (lanes != 0) warp_.groups.push_back({frame, pc, lanes});
  }

  /// Groups may have different registers in one slot, so each writes only its own lanes.
  void restore_registers(std::uint32_t routine, std::uint32_t frame, const std::byte* activation,
                         const SavedGroup& group, LaneMask lanes) {
    if (lanes == 0) return;
    Frame& target = warp_.frames[frame];
    for (const std::uint32_t reg : group.live) {
      const SavedRegister& saved = legend_.registers[routine][reg];
      const ir::Value value{reg, target.routine->function->registers[reg].width};
      if (saved.shape.is_varying()) {
        copy_row(activation + saved.offset, target, value, lanes);
        continue;
      }
      isa::Row row;
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const std::size_t part = saved.shape.by_rows ? lane / legend_.row_lanes : 0;
        row[lane] = read<std::uint64_t>(activation + saved.offset + part * sizeof(std::uint64_t)) +
                    static_cast<std::uint64_t>(saved.shape.pattern[lane]);
      }
      Registers(context_, target).write(value, row, lanes);
    }
  }

  void copy_row(const std::byte* from, Frame& frame, ir::Value target, LaneMask lanes) const {
    isa::Row row;
    context_.executable().cpu->read_row(from, target.width, row);
    Registers(context_, frame).write(target, row, lanes);
  }

  void finish_step(const Group& running, const InterruptedStep& step) {
    Frame& frame = warp_.frames[running.frame];
    for (const ir::Value result : frame.routine->steps[step.pc].op->results) {
      copy_row(interface_.scratch + frame.routine->layout.offsets[result.index], frame, result, step.finished);
    }
    add_group(running.frame, step.pc, step.unfinished);
    add_group(running.frame, step.pc + 1, running.lanes & ~step.unfinished);
  }

  /// Returns the callee's frame. Lanes that did not make the call, or are back from it, go on after it.
  std::uint32_t enter_call(Group running, const std::byte* activation) {
    const Activation& header = header_of(activation);
    const Routine& callee = context_.executable().routines[legend_.sites[header.site].routine];
    const ir::Op& call = *step_of(warp_, running).op;
    running.pc += call.guard ? 1 : 0;
    const LaneMask returned = header.entered & ~header.present;
    for (std::size_t i = 0; i < call.results.size() && returned != 0 && i < result_words(callee); ++i) {
      copy_row(activation + word_offset(argument_words(callee) + i), warp_.frames[running.frame], call.results[i],
               returned);
    }
    add_group(running.frame, running.pc + 1, running.lanes & ~header.present);
    running.lanes = header.present;
    const std::uint32_t frame = open_frame(context_, callee, running);
    if (legend_.uses_stack) {
      warp_.frames[frame].stack_tops_on_entry = header.stack_tops_on_entry;
      for (const unsigned lane : EachLane(returned)) warp_.stacks.tops[lane] = header.stack_tops_on_entry[lane];
    }
    return frame;
  }

  Context& context_;
  const Legend& legend_;
  const Interface& interface_;
  Warp& warp_;
};

}  // namespace

void hand_over(Context& context, const Legend& legend, const Interface& interface, const std::byte* activations,
               const std::optional<InterruptedStep>& interrupted) {
  for (Warp& warp : context.block->warps) {
    if (warp.index > interface.warp && interface.has_passed_barrier == 0) break;
    const std::byte* activation = activations + std::size_t{warp.index} * legend.activation_bytes;
    end_threads(context, warp, ~interface.live[warp.index]);
    if (warp.live == 0) continue;
    Restorer restorer(context, legend, interface, warp);
    warp.index == interface.warp ? restorer.restore_stopped(activation, interrupted)
                                 : restorer.restore_at_barrier(activation, warp.index > interface.warp);
  }
  context.warp = &context.block->warps[interface.warp];
}

}  // namespace warpemu::emulator::jit
