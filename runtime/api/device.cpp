#include <new>
#include <thread>
#include <utility>

#include "emulator/scheduler/threads.hpp"
#include "runtime/api/input_file.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/state.hpp"

namespace warpemu {
namespace {

using internal::Access;
using internal::Core;

void destroy(Core* core) {
  // Its threads and its reports are the parent's.
  if (core->is_inherited()) return;
  // A host function may hold the last handle, and its thread cannot wait for itself to end.
  if (emulator::is_own_thread()) return std::thread([core] { delete core; }).detach();
  delete core;
}

Stream new_stream(const std::shared_ptr<Core>& core) {
  return Access::make<Stream>(core, core->scheduler().new_stream());
}

}  // namespace

Device Access::watched_device(const Options& options, emulator::Observer* guest) {
  const std::shared_ptr<Core> core(new Core(options, guest), destroy);
  return make<Device>(core, new_stream(core));
}

Device::Device(const Options& options) : Device(Access::watched_device(options, nullptr)) {}

Device::Device(std::shared_ptr<State> state) : state_(std::move(state)) {}

Buffer Device::allocate(std::size_t bytes, std::string name) {
  Core& core = *state_->core;
  emulator::GlobalMemory& memory = core.machine.memory();
  try {
    const std::uint64_t address = memory.allocate(bytes, emulator::Allocation::Kind::buffer, std::move(name)).address;
    return Access::make<Buffer>(state_->core, nullptr, address, bytes);
  } catch (const std::bad_alloc&) {
    const std::uint64_t left = core.profile().memory_bytes - memory.bytes_in_use();
    throw OutOfMemory(
        bytes > left ? fmt::format("cannot allocate {} bytes: the {} has {} left", bytes, core.profile().name, left)
                     : fmt::format("cannot allocate {} bytes: the host has no room", bytes));
  }
}

Module Device::load(std::string_view ptx, std::string name) { return link({{ptx, std::move(name)}}); }
Module Device::load_file(const std::filesystem::path& path) { return link_files({path}); }

Module Device::link(const std::vector<PtxText>& texts) {
  return Access::make<Module>(state_->core, state_->core->load(texts));
}

Module Device::link_files(const std::vector<std::filesystem::path>& paths) {
  std::vector<std::string> contents(paths.size());
  std::vector<PtxText> texts;
  for (std::size_t i = 0; i < paths.size(); ++i)
    texts.push_back({contents[i] = internal::read_file(paths[i], internal::largest_ptx_mib), paths[i].string()});
  return link(texts);
}

Stream Device::create_stream() { return new_stream(state_->core); }

void Device::launch(const Kernel& kernel, const LaunchShape& shape, const std::vector<Argument>& arguments) {
  state_->stream.launch(kernel, shape, arguments);
}

void Device::synchronize() {
  state_->core->scheduler().wait_for_all_streams();
  state_->core->throw_any_fault();
}

bool Device::synchronize_for(std::chrono::milliseconds limit) {
  constexpr std::chrono::milliseconds longest = std::chrono::years(100);
  if (!state_->core->scheduler().wait_for_all_streams(std::clamp(limit, {}, longest))) return false;
  state_->core->throw_any_fault();
  return true;
}

Progress Device::progress() const {
  emulator::GridProgress oldest = state_->core->scheduler().progress();
  return {std::move(oldest.kernel), oldest.blocks_done, oldest.blocks};
}

void Device::interrupt() { state_->core->scheduler().interrupt(); }

void Device::redirect_output(std::function<void(std::string_view)> sink) {
  state_->core->machine.environment().redirect_output(std::move(sink));
}

}  // namespace warpemu
