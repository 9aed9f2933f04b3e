// The observer that keeps the mirror equal to the machine, and writes the journal.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/observers/labels.hpp"
#include "emulator/observers/observer.hpp"
#include "runtime/debugger/engine/mirror.hpp"

namespace warpemu::debugger {

/// The mirror must be at the latest moment whenever the machine runs.
class Recorder final : public emulator::Observer {
 public:
  /// `at_moment` is called before each instruction, when the mirror is complete. The machine stands still meanwhile.
  Recorder(Mirror& mirror, std::size_t history_bytes, std::function<void()> at_moment);

  void note_output(std::string_view text);
  void note_finding(std::string_view text);
  /// Any bit of global memory may then change, unannounced, when a launch by the host starts.
  void expect_flips() { expects_flips_ = true; }
  /// From now on it ignores the machine.
  void stop() { is_stopped_ = true; }

  [[nodiscard]] bool watches_step(const emulator::ir::Op& op) const override;

  void on_instruction(const emulator::WarpEvent& where) override;
  void on_step(const emulator::Step& step, std::span<const emulator::Member> members,
               const emulator::Context& context) override;
  void on_barrier_arrival(const emulator::WarpEvent& where, unsigned number, bool waits) override;
  void on_barrier(const emulator::Launch& launch, const emulator::Block& block, unsigned number,
                  std::uint32_t warps) override;
  void on_call(const emulator::WarpEvent& where, std::uint32_t frame) override;
  void on_exit(const emulator::WarpEvent& where) override;
  void on_block_start(const emulator::Launch& launch, const emulator::Block& block) override;
  void on_block_end(const emulator::Launch& launch, const emulator::Block& block) override;
  void on_work_submit(const emulator::WorkEvent& event) override;
  void on_work_start(const emulator::WorkEvent& event) override;
  void on_work_end(const emulator::WorkEvent& event) override;
  void on_fault(const emulator::Fault& fault) override;

  // In recorder_memory.cpp.
  void on_access(const emulator::WarpEvent& where, const emulator::AccessEvent& access) override;
  void on_allocate(const emulator::Allocation& allocation) override;
  void on_release(const emulator::Allocation& allocation) override;
  void on_copy(const emulator::CopyEvent& copy) override;

 private:
  /// A warp of the machine, until its block ends.
  struct LiveWarp {
    const emulator::Launch* launch;
    const emulator::Warp* warp;
    WarpImage* image;
    /// By the index of the frame.
    std::vector<CallImage*> calls;
  };

  /// What the machine is about to write, or has just written.
  struct PendingWrite {
    MemoryImage* memory;
    std::uint64_t offset;
    std::span<const std::byte> machine;
  };

  /// The moment from which on what happens now is seen.
  [[nodiscard]] Moment coming() const { return mirror_.journal.end(); }
  [[nodiscard]] LiveWarp* find(const emulator::Warp& warp);
  CallImage& call_image(LiveWarp& warp, std::uint32_t frame);
  void note_moved(LiveWarp& warp);
  /// `running` are at `instruction`, although their group does not say so yet.
  void take_places(LiveWarp& live, LaneMask running = 0, const isa::Instruction* instruction = nullptr);
  void take_results(const emulator::ir::Op& op, const emulator::Member& member, const emulator::Context& context);
  void take_entry(LiveWarp& live, std::uint32_t frame, LaneMask lanes);

  void expect_write(MemoryImage& memory, std::uint64_t offset, std::span<const std::byte> machine);
  void expect_global_write(const emulator::GlobalMemory& memory, std::uint64_t address, std::uint64_t bytes);
  void expect_local_write(const LiveWarp& warp, unsigned lane, std::uint64_t address, std::uint64_t bytes);
  void take_writes();
  void take_flips();

  Mirror& mirror_;
  std::size_t history_bytes_;
  std::function<void()> at_moment_;
  bool is_stopped_ = false;
  bool expects_flips_ = false;
  emulator::Names names_;
  std::unordered_map<const emulator::Warp*, LiveWarp> warps_;
  LiveWarp* latest_ = nullptr;
  /// That of the one worker.
  const emulator::Context* context_ = nullptr;
  /// Those whose places the mirror may not have yet.
  std::vector<LiveWarp*> moved_;
  std::vector<PendingWrite> pending_;
};

}  // namespace warpemu::debugger
