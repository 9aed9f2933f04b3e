// The operations that are too small for a file of their own.
#include "runtime/cuda/streams/operation.hpp"

#include <array>

#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {

NodeType type_of(const Operation& operation) {
  using enum NodeType;
  constexpr std::array types{kernel,
                             copy,
                             fill,
                             host,
                             graph,
                             empty,
                             event_wait,
                             event_record,
                             allocation,
                             NodeType::free,
                             memory_operations,
                             conditional};
  static_assert(types.size() == std::variant_size_v<Operation>);
  return types[operation.index()];
}

std::span<ChildGraph> children_of(Operation& operation) {
  if (auto* child = std::get_if<ChildGraph>(&operation)) return {child, 1};
  if (auto* conditional = std::get_if<Conditional>(&operation)) return conditional->bodies;
  return {};
}

std::span<const ChildGraph> children_of(const Operation& operation) {
  return children_of(const_cast<Operation&>(operation));
}

Ticket submit(Nothing /*nothing*/, Slot slot) { return submit_marker(slot); }

HostCall::HostCall(const HostNodeParameters& request) : given(request) { require(given.function != nullptr); }

Ticket submit(const HostCall& call, Slot slot) {
  return submit_host_function(slot, [given = call.given](Status status) {
    const InHostFunction scope;
    if (status == Status::success) given.function(given.data);
  });
}

Ticket submit(const EventRecord& record, Slot slot) {
  record.event->captured.reset();
  return record.event->marker = submit_marker(slot);
}

Ticket submit(const EventWait& wait, Slot slot) {
  std::vector<Ticket> after(slot.after.begin(), slot.after.end());
  after.push_back(wait.event->marker);
  return submit_marker({slot.stream, after});
}

}  // namespace warpemu::cuda
