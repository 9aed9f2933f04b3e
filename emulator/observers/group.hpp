// Several observers as one.
#pragma once

#include <vector>

#include "emulator/observers/observer.hpp"

namespace warpemu::emulator {

/// Passes each event to its members in the order of their adding, if they watch that kind. They must outlive it.
class ObserverGroup : public Observer {
 public:
  /// Only before a machine has the group.
  void add(Observer& member);

  [[nodiscard]] bool watches_warps() const override { return !of_warps_.empty(); }
  [[nodiscard]] bool watches_instructions() const override;
  [[nodiscard]] bool watches_accesses() const override;
  [[nodiscard]] bool watches_marks() const override;
  [[nodiscard]] bool watches_step(const ir::Op& op) const override;
  [[nodiscard]] bool watches_order() const override;
  [[nodiscard]] bool takes_blocks_in_parallel() const override;

  void on_instruction(const WarpEvent& where) override;
  /// A member may also hear of steps that another has asked for.
  void on_step(const Step& step, std::span<const Member> members, const Context& context) override;
  void on_access(const WarpEvent& where, const AccessEvent& access) override;
  void on_poll(const WarpEvent& where, const AccessEvent& access) override;
  void on_exchange(const WarpEvent& where, std::span<const Party> parties) override;
  void on_sync(const WarpEvent& where, const SyncEvent& sync) override;
  void on_barrier_arrival(const WarpEvent& where, unsigned number, bool waits) override;
  void on_barrier(const Launch& launch, const Block& block, unsigned number, std::uint32_t warps) override;
  void on_call(const WarpEvent& where, std::uint32_t frame) override;
  void on_return(const WarpEvent& where, std::uint32_t frame) override;
  void on_child_launch(const WarpEvent& where) override;
  void on_exit(const WarpEvent& where) override;
  void on_block_start(const Launch& launch, const Block& block) override;
  void on_block_end(const Launch& launch, const Block& block) override;
  void on_work_submit(const WorkEvent& work) override;
  void on_work_start(const WorkEvent& work) override;
  void on_work_end(const WorkEvent& work) override;
  void on_task_submit(const Notes& task, std::uint64_t stream, const WarpEvent* requester) override;
  void on_task_order(const Notes& earlier, const Notes& later) override;
  void on_host_wait(const Notes& task) override;
  void on_fault(const Fault& fault) override;
  void on_allocate(const Allocation& allocation) override;
  void on_release(const Allocation& allocation) override;
  void on_copy(const CopyEvent& copy) override;

 private:
  std::vector<Observer*> all_;
  std::vector<Observer*> of_warps_;
};

}  // namespace warpemu::emulator
