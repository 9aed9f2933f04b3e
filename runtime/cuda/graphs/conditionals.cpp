// Conditional nodes. The scheduler's graph of tasks has no branches, so a host function looks at the condition and
// submits a body, while the node's ticket is a wait for a flag that is set when no more bodies follow.
#include <utility>

#include "emulator/memory/copy.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/graphs/plan.hpp"

namespace warpemu::cuda {
namespace {

struct Run {
  Conditional node;
  std::shared_ptr<Region> is_over;
};

MemoryOperations on_word(MemoryOperation::Type type, DeviceAddress address, std::uint32_t value) {
  const MemoryOperation operation{type, address, value};
  return MemoryOperations({.count = 1, .operations = &operation});
}

/// Null for none.
const Plan* chosen_body(const Conditional& node) {
  std::uint32_t value = 0;
  emulator::copy_bytes(reinterpret_cast<std::byte*>(&value),
                       host_address(node.condition, sizeof value, Residence::device), sizeof value);
  const std::size_t index = node.type == ConditionalType::choose ? value : value != 0 ? 0 : 1;
  return index < node.bodies.size() ? node.bodies[index].plan.get() : nullptr;
}

void decide(const std::shared_ptr<Run>& run, std::span<const Ticket> after) {
  submit_host_function({no_stream, after}, [run](Status status) {
    if (status != Status::success) return;
    with_driver([&] {
      const Plan* const body = chosen_body(run->node);
      const Ticket end = body != nullptr ? submit(*body, {}) : nullptr;
      if (body != nullptr && run->node.type == ConditionalType::repeat) return decide(run, {&end, 1});
      submit(on_word(MemoryOperation::Type::write_32, run->is_over->address, 1), {no_stream, {&end, 1}});
    });
  });
}

}  // namespace

Conditional::Conditional(const ConditionalNodeParameters& request) : condition(request.condition), type(request.type) {
  const std::optional<Region> word = describe(condition);
  require(word && word->address == condition && word->bytes == sizeof(std::uint32_t));
  const unsigned most_bodies = type == ConditionalType::branch   ? 2
                               : type == ConditionalType::repeat ? 1
                               : type == ConditionalType::choose ? 1U << 16
                                                                 : 0;
  require(request.body_count != 0 && request.body_count <= most_bodies);
  bodies.resize(request.body_count);
}

Ticket submit(const Conditional& node, Slot slot) {
  const auto run = std::make_shared<Run>(Run{node, back({.bytes = sizeof(std::uint32_t)}, "conditional node")});
  // An update of the executable graph must not reach this launch.
  for (ChildGraph& body : run->node.bodies) body.plan = std::make_shared<Plan>(*body.plan);
  const Ticket start = submit_marker(slot);
  decide(run, {&start, 1});
  const Ticket end =
      submit(on_word(MemoryOperation::Type::wait_32, run->is_over->address, 1), {slot.stream, {&start, 1}});
  return keep_until({slot.stream, {&end, 1}}, run);
}

}  // namespace warpemu::cuda
