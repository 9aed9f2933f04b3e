#include "emulator/observers/group.hpp"

#include <algorithm>

namespace warpemu::emulator {

void ObserverGroup::add(Observer& member) {
  all_.push_back(&member);
  if (member.watches_warps()) of_warps_.push_back(&member);
}

bool ObserverGroup::watches_instructions() const {
  return std::ranges::any_of(of_warps_, &Observer::watches_instructions);
}

bool ObserverGroup::watches_accesses() const { return std::ranges::any_of(of_warps_, &Observer::watches_accesses); }

bool ObserverGroup::watches_marks() const { return std::ranges::any_of(of_warps_, &Observer::watches_marks); }

bool ObserverGroup::watches_step(const ir::Op& op) const {
  return std::ranges::any_of(of_warps_, [&](const Observer* member) { return member->watches_step(op); });
}

bool ObserverGroup::watches_order() const { return std::ranges::any_of(all_, &Observer::watches_order); }

bool ObserverGroup::takes_blocks_in_parallel() const {
  return std::ranges::all_of(of_warps_, &Observer::takes_blocks_in_parallel);
}

void ObserverGroup::on_instruction(const WarpEvent& where) {
  for (Observer* member : of_warps_) member->on_instruction(where);
}

void ObserverGroup::on_step(const Step& step, std::span<const Member> members, const Context& context) {
  for (Observer* member : of_warps_) member->on_step(step, members, context);
}

void ObserverGroup::on_access(const WarpEvent& where, const AccessEvent& access) {
  for (Observer* member : of_warps_) member->on_access(where, access);
}

void ObserverGroup::on_poll(const WarpEvent& where, const AccessEvent& access) {
  for (Observer* member : of_warps_) member->on_poll(where, access);
}

void ObserverGroup::on_exchange(const WarpEvent& where, std::span<const Party> parties) {
  for (Observer* member : of_warps_) member->on_exchange(where, parties);
}

void ObserverGroup::on_sync(const WarpEvent& where, const SyncEvent& sync) {
  for (Observer* member : of_warps_) member->on_sync(where, sync);
}

void ObserverGroup::on_barrier_arrival(const WarpEvent& where, unsigned number, bool waits) {
  for (Observer* member : of_warps_) member->on_barrier_arrival(where, number, waits);
}

void ObserverGroup::on_barrier(const Launch& launch, const Block& block, unsigned number, std::uint32_t warps) {
  for (Observer* member : of_warps_) member->on_barrier(launch, block, number, warps);
}

void ObserverGroup::on_call(const WarpEvent& where, std::uint32_t frame) {
  for (Observer* member : of_warps_) member->on_call(where, frame);
}

void ObserverGroup::on_return(const WarpEvent& where, std::uint32_t frame) {
  for (Observer* member : of_warps_) member->on_return(where, frame);
}

void ObserverGroup::on_child_launch(const WarpEvent& where) {
  for (Observer* member : of_warps_) member->on_child_launch(where);
}

void ObserverGroup::on_exit(const WarpEvent& where) {
  for (Observer* member : of_warps_) member->on_exit(where);
}

void ObserverGroup::on_block_start(const Launch& launch, const Block& block) {
  for (Observer* member : of_warps_) member->on_block_start(launch, block);
}

void ObserverGroup::on_block_end(const Launch& launch, const Block& block) {
  for (Observer* member : of_warps_) member->on_block_end(launch, block);
}

void ObserverGroup::on_work_submit(const WorkEvent& work) {
  for (Observer* member : all_) member->on_work_submit(work);
}

void ObserverGroup::on_work_start(const WorkEvent& work) {
  for (Observer* member : all_) member->on_work_start(work);
}

void ObserverGroup::on_work_end(const WorkEvent& work) {
  for (Observer* member : all_) member->on_work_end(work);
}

void ObserverGroup::on_task_submit(const Notes& task, std::uint64_t stream, const WarpEvent* requester) {
  for (Observer* member : all_) member->on_task_submit(task, stream, requester);
}

void ObserverGroup::on_task_order(const Notes& earlier, const Notes& later) {
  for (Observer* member : all_) member->on_task_order(earlier, later);
}

void ObserverGroup::on_host_wait(const Notes& task) {
  for (Observer* member : all_) member->on_host_wait(task);
}

void ObserverGroup::on_fault(const Fault& fault) {
  for (Observer* member : all_) member->on_fault(fault);
}

void ObserverGroup::on_allocate(const Allocation& allocation) {
  for (Observer* member : all_) member->on_allocate(allocation);
}

void ObserverGroup::on_release(const Allocation& allocation) {
  for (Observer* member : all_) member->on_release(allocation);
}

void ObserverGroup::on_copy(const CopyEvent& copy) {
  for (Observer* member : all_) member->on_copy(copy);
}

}  // namespace warpemu::emulator
