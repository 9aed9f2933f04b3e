#include <algorithm>
#include <utility>

#include "emulator/memory/copy.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/report.hpp"
#include "runtime/api/state.hpp"

namespace warpemu {
namespace {

using internal::Access;
using internal::counted;
using internal::quote;
using internal::refuse;

/// The state of a handle that must be of the stream's device.
template <class Handle>
const auto& state_of(const Handle& handle, const Stream& stream, std::string_view noun) {
  if (&Access::core(handle) != &Access::core(stream)) refuse("the {} belongs to another device", noun);
  return Access::state(handle);
}

isa::Extent to_extent(const Dim3& sides) { return {sides.x, sides.y, sides.z}; }

void check_argument(const Kernel& kernel, std::size_t index, const Argument& argument) {
  const Parameter& parameter = kernel.parameters()[index];
  const auto fail = [&](std::string_view given) {
    refuse("argument {} of {} is {}, but parameter {} is .{} of {}", index + 1, quote(kernel.name()), given,
           quote(parameter.name), parameter.type, counted(parameter.size, "byte"));
  };
  if (argument.bytes().size() != parameter.size) fail(counted(argument.bytes().size(), "byte"));
  const isa::TypeKind kind = isa::kind_of(isa::type_named(parameter.type).value_or(isa::Type::b8));
  if (argument.kind() == Argument::Kind::bytes || parameter.is_array || kind == isa::TypeKind::bits) return;
  const bool is_float = argument.kind() == Argument::Kind::floating;
  if (is_float != (kind == isa::TypeKind::floating)) fail(is_float ? "a floating-point number" : "an integer");
}

std::vector<std::byte> pack(const Kernel& kernel, const std::vector<Argument>& arguments, std::size_t bytes) {
  const std::vector<Parameter>& parameters = kernel.parameters();
  if (arguments.size() != parameters.size()) {
    refuse("{} takes {}, not {}", quote(kernel.name()), counted(parameters.size(), "argument"), arguments.size());
  }
  std::vector<std::byte> packed(bytes);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    check_argument(kernel, i, arguments[i]);
    std::ranges::copy(arguments[i].bytes(), packed.data() + parameters[i].offset);
  }
  return packed;
}

emulator::Ticket submit(const Stream& stream, emulator::Work work, std::span<const emulator::Ticket> after = {}) {
  const auto& state = Access::state(stream);
  emulator::Ticket ignored;
  try {
    return state.core->scheduler().submit(state.id, std::move(work), after, state.is_paced ? nullptr : &ignored);
  } catch (const emulator::Fault& fault) {
    if (fault.kind == emulator::FaultKind::out_of_memory) throw OutOfMemory(fault.message);
    throw internal::publish(fault);
  }
}

/// An address is 0 for the host's memory.
struct Copy {
  std::uint64_t to;
  std::uint64_t from;
  std::uint64_t bytes;
};

template <class Run>
void submit_copy(const Stream& stream, std::string_view name, const Copy& copy, Run run) {
  submit(stream, emulator::Transfer{
                     name, [&environment = Access::core(stream).machine.environment(), copy, run = std::move(run)] {
                       environment.announce_copy(copy.to, copy.from, copy.bytes);
                       run();
                     }});
}

}  // namespace

emulator::Shape Kernel::State::fit(const LaunchShape& shape) const {
  const emulator::Shape asked{to_extent(shape.grid), to_extent(shape.block),
                              shape.cluster ? std::optional(to_extent(*shape.cluster)) : std::nullopt,
                              shape.shared_bytes, shape.cooperative};
  if (const auto misfit = emulator::find_misfit(executable(), asked, core->profile()))
    throw InputError(misfit->message);
  return asked;
}

Event::Event(std::shared_ptr<const State> state) : state_(std::move(state)) {}

bool Event::is_done() const { return state_->core->scheduler().wait(state_->marker, std::chrono::nanoseconds(0)); }

void Event::synchronize() const {
  state_->core->scheduler().wait(state_->marker);
  state_->core->throw_any_fault();
}

std::chrono::nanoseconds Event::time_since(const Event& start) const {
  if (start.state_->core != state_->core) refuse("the event belongs to another device");
  const auto time_of = [](const Event& event) {
    event.synchronize();
    return std::chrono::nanoseconds(event.state_->core->scheduler().time_of(event.state_->marker).value());
  };
  return time_of(*this) - time_of(start);
}

Stream::Stream(std::shared_ptr<const State> state) : state_(std::move(state)) {}

void Stream::launch(const Kernel& kernel, const LaunchShape& shape, const std::vector<Argument>& arguments) {
  const auto& code = state_of(kernel, *this, "kernel");
  submit(*this, emulator::LaunchRequest{code.module, code.index, code.fit(shape),
                                        pack(kernel, arguments, code.executable().parameters.bytes)});
}

// A buffer is released only after the work that was queued before, but a variable goes with its module.

void Stream::write(const Buffer& to, std::span<const std::byte> bytes, std::size_t offset) {
  const auto& target = state_of(to, *this, "buffer");
  submit_copy(
      *this, "write", {target.address + offset, 0, bytes.size()},
      [host = target.host_range(offset, bytes.size()), module = target.module,
       kept = std::vector(bytes.begin(), bytes.end())] { emulator::copy_bytes(host, kept.data(), kept.size()); });
}

void Stream::read(const Buffer& from, std::span<std::byte> bytes, std::size_t offset) {
  const auto& source = state_of(from, *this, "buffer");
  submit_copy(*this, "read", {0, source.address + offset, bytes.size()},
              [host = source.host_range(offset, bytes.size()), module = source.module, bytes] {
                emulator::copy_bytes(bytes.data(), host, bytes.size());
              });
}

void Stream::copy(const Buffer& to, const Buffer& from, std::size_t bytes, std::size_t to_offset,
                  std::size_t from_offset) {
  const auto& target = state_of(to, *this, "buffer");
  const auto& source = state_of(from, *this, "buffer");
  submit_copy(
      *this, "copy", {target.address + to_offset, source.address + from_offset, bytes},
      [into = target.host_range(to_offset, bytes), out_of = source.host_range(from_offset, bytes),
       modules = std::pair(target.module, source.module), bytes] { emulator::copy_bytes(into, out_of, bytes); });
}

void Stream::call(std::function<void()> function) {
  if (!function) refuse("the host function is empty");
  submit(*this, emulator::HostFunction{[function = std::move(function)](bool after_fault) {
    if (!after_fault) function();
  }});
}

Event Stream::record() { return Access::make<Event>(state_->core, submit(*this, emulator::Marker{})); }

void Stream::wait(const Event& event) {
  submit(*this, emulator::Marker{}, {&state_of(event, *this, "event").marker, 1});
}

void Stream::synchronize() {
  emulator::Scheduler& scheduler = state_->core->scheduler();
  scheduler.wait(scheduler.last_in(state_->id));
  state_->core->throw_any_fault();
}

}  // namespace warpemu
