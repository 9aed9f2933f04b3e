#include <utility>

#include "emulator/memory/copy.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/report.hpp"
#include "runtime/api/state.hpp"

namespace warpemu {
namespace {

void prepare_copy(internal::Core& core, std::uint64_t to, std::uint64_t from, std::size_t bytes) {
  core.scheduler().wait_for_all_streams();
  core.throw_any_fault();
  try {
    core.machine.environment().announce_copy(to, from, bytes);
  } catch (const emulator::Fault& fault) {
    throw internal::publish(fault);
  }
}

}  // namespace

Buffer::State::State(std::shared_ptr<internal::Core> of_core, std::shared_ptr<emulator::LoadedModule> of_module,
                     std::uint64_t start, std::size_t bytes)
    : core(std::move(of_core)), module(std::move(of_module)), address(start), size(bytes) {}

Buffer::State::~State() {
  if (module == nullptr) core->release_after_work(address);
}

std::byte* Buffer::State::host_range(std::size_t offset, std::size_t bytes) const {
  if (offset > size || bytes > size - offset) {
    internal::refuse("a range of {} at offset {} does not lie in a buffer of {}", internal::counted(bytes, "byte"),
                     offset, internal::counted(size, "byte"));
  }
  return core->machine.memory().host_address(address + offset, bytes);
}

Buffer::Buffer(std::shared_ptr<State> state) : state_(std::move(state)) {}

std::uint64_t Buffer::address() const noexcept { return state_->address; }
std::size_t Buffer::size() const noexcept { return state_->size; }

void Buffer::write(std::span<const std::byte> bytes, std::size_t offset) {
  std::byte* host = state_->host_range(offset, bytes.size());
  prepare_copy(*state_->core, address() + offset, 0, bytes.size());
  emulator::copy_bytes(host, bytes.data(), bytes.size());
}

void Buffer::read(std::span<std::byte> bytes, std::size_t offset) const {
  const std::byte* host = state_->host_range(offset, bytes.size());
  prepare_copy(*state_->core, 0, address() + offset, bytes.size());
  emulator::copy_bytes(bytes.data(), host, bytes.size());
}

}  // namespace warpemu
