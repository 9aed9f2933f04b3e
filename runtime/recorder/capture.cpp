#include "runtime/recorder/capture.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "emulator/lowering/lower.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/cuda/api/devices.hpp"
#include "runtime/cuda/api/memory.hpp"
#include "runtime/cuda/api/streams.hpp"
#include "runtime/cuda/status.hpp"
#include "runtime/diff/recording/images.hpp"
#include "runtime/diff/recording/output.hpp"
#include "runtime/diff/recording/words.hpp"
#include "runtime/recorder/real.hpp"

namespace warpemu::cuda::recorder {
namespace {

using internal::refuse;
using Kind = diff::Region::Kind;

/// `extra` is a list of keys, each followed by its value.
std::span<const std::byte> packed_in(void** extra) {
  std::map<LaunchKey, void*> values;
  for (; extra != nullptr && extra[0] != nullptr; extra += 2) values[std::bit_cast<LaunchKey>(extra[0])] = extra[1];
  if (values[LaunchKey::arguments] == nullptr || values[LaunchKey::argument_bytes] == nullptr) return {};
  return {static_cast<std::byte*>(values[LaunchKey::arguments]),
          *static_cast<std::size_t*>(values[LaunchKey::argument_bytes])};
}

diff::Bytes pack(const Call& call, const isa::Module& module, const isa::Function& kernel) {
  const emulator::ParameterLayout layout = emulator::lay_out_parameters(module, kernel);
  diff::Bytes packed(layout.bytes);
  const std::span<const std::byte> given = packed_in(call.extra);
  std::copy_n(given.begin(), std::min(given.size(), packed.size()), packed.begin());
  for (std::size_t i = 0; call.arguments != nullptr && i < kernel.parameters.size(); ++i) {
    if (call.arguments[i] == nullptr) refuse("an argument is missing");
    std::memcpy(packed.data() + layout.offsets[i], call.arguments[i],
                module.variables[kernel.parameters[i].index].size);
  }
  return packed;
}

std::optional<Dimensions> cluster_set_on(FunctionHandle handle, bool is_kernel) {
  // A kernel does not show what was set on its function.
  if (is_kernel) PASS_ON(cuKernelGetFunction, &handle, handle);
  const auto side = [&](FunctionAttribute attribute) {
    int value = 0;
    PASS_ON(cuFuncGetAttribute, &value, attribute, handle);
    return static_cast<std::uint32_t>(value);
  };
  using enum FunctionAttribute;
  const std::uint32_t width = side(cluster_width);
  return width != 0 ? std::optional(Dimensions{width, side(cluster_height), side(cluster_depth)}) : std::nullopt;
}

std::optional<std::uint64_t> limit_of(Limit limit) {
  std::size_t value = 0;
  return PASS_ON(cuCtxGetLimit, &value, limit) == Status::success ? std::optional(value) : std::nullopt;
}

}  // namespace

template <class Step>
void Capture::attempt(const Step& step) {
  try {
    if (!is_marked()) step();
  } catch (const diff::DriverError& error) {
    mark(fmt::format("the recorder's {}", error.what()));
  } catch (const Refusal& refusal) {
    mark(refusal.reason.empty() ? "warpemu does not support one of its textures" : refusal.reason);
  } catch (const std::bad_alloc&) {
    mark("the host has no room for a copy of its memory");
  } catch (const std::exception& error) {
    mark(error.what());
  }
}

Capture::Capture(const Call& call, const Entry& entry, MemoryMap& map)
    : code_(entry.code), stream_(call.config.stream) {
  launch_.kernel = entry.name;
  if (call.reason != nullptr) mark(call.reason);
  if (!code_) mark("the recorder did not see its code loaded");
  attempt([&] {
    int device = 0;
    REAL(cuCtxGetDevice, &device);
    launch_.cluster = cluster_set_on(call.function, entry.is_kernel);
    describe(call, code_->module(profile_of(device)), map);
  });
}

void Capture::describe(const Call& call, const isa::Module& module, MemoryMap& map) {
  const std::optional<std::uint32_t> kernel = diff::find_kernel(module, launch_.kernel);
  if (!kernel) refuse("its PTX does not define it");
  traits_ = code_->traits(*kernel);

  const LaunchConfig& config = call.config;
  launch_.grid = config.grid;
  launch_.block = config.block;
  launch_.shared_bytes = config.shared_bytes;
  for (const LaunchAttribute& attribute : at(config.attributes, config.attribute_count)) {
    if (attribute.id == LaunchAttributeId::cooperative) launch_.cooperative = attribute.value.number != 0;
    if (attribute.id == LaunchAttributeId::cluster && attribute.value.dimensions != Dimensions{}) {
      launch_.cluster = attribute.value.dimensions;
    }
  }
  if (traits_.uses_heap) launch_.heap_bytes = limit_of(Limit::heap_bytes);
  if (traits_.launches) {
    launch_.pending_launches = limit_of(Limit::pending_launches);
    launch_.sync_depth = limit_of(Limit::sync_depth);
  }

  arguments_ = pack(call, module, module.functions[*kernel]);
  add_variables(module, map);
  add_arguments(map);
  if (traits_.uses_code_addresses) refuse("it uses addresses of code, which only the GPU's compiler knows");
  if (traits_.uses_image_references) refuse("it uses a texture or surface reference, and only objects are recorded");
  if (traits_.steers_graph) refuse("it steers a graph");
  if (traits_.uses_images) add_images(map);
}

void Capture::add_variables(const isa::Module& module, MemoryMap& map) {
  for (const std::uint32_t index : traits_.variables) {
    const isa::Variable& variable = module.variables[index];
    const std::optional<Code::Variable> found = code_->locate(variable);
    if (!found) continue;
    own_variables_.insert(found->address);
    add(map.add({Kind::foreign, found->address, found->bytes, variable.name, {}, nullptr, variable.managed}), map);
  }
}

void Capture::add_arguments(MemoryMap& map) {
  diff::for_each_address(arguments_, 0, [&](std::size_t /*offset*/, std::uint64_t word) {
    // The driver knows of more than the recorder sees made, such as a graph's memory and another process's.
    Memory unseen;
    if (word >> 32 != 0 && map.holding(word) == nullptr && map.ending_at(word) == nullptr &&
        PASS_ON(cuMemGetAddressRange_v2, &unseen.address, &unseen.bytes, word) == Status::success &&
        map.first_in(unseen.address, unseen.bytes) == nullptr && map.holding(unseen.address) == nullptr) {
      unseen.name = fmt::format("memory{:x}", unseen.address);
      add(unseen, map);
    }
    follow(word, map);
    const Memory* const holder = map.holding(word);
    const Memory* const above = map.first_in(word + 1, diff::longest_lead);
    if (above != nullptr && (holder == nullptr || holder->address != word)) add(*above, map, holder != nullptr);
  });
}

/// Handles are small numbers, which cannot be told from data, so all count.
void Capture::add_images(const MemoryMap& map) {
  for (const auto& [handle, image] : map.images()) {
    if (image.context != current_context()) continue;
    const DeviceAddress address = image.object.memory.address;
    const Memory* const memory = image.object.array ? map.array(address) : map.holding(address);
    if (memory == nullptr && !image.object.array) continue;
    std::ignore = diff::object_of(image.object);
    add(at(memory), map);
    launch_.images.push_back(image.object);
  }
}

void Capture::add(const Memory& first, const MemoryMap& map, bool is_bystander) {
  for (std::vector next = {&first}; !next.empty();) {
    const Memory& memory = *next.back();
    next.pop_back();
    const auto [entry, is_new] = pieces_.try_emplace(memory.address);
    entry->second.is_bystander &= is_bystander;
    if (!is_new) continue;
    entry->second.memory = memory;
    unread_.push_back(memory.address);
    for (const Memory* neighbour : {map.ending_at(memory.address), map.holding(memory.end())}) {
      if (memory.is_mapped && neighbour != nullptr && neighbour->is_mapped) next.push_back(neighbour);
    }
  }
}

void Capture::follow(std::uint64_t word, const MemoryMap& map) {
  const Memory* const holder = map.holding(word);
  if (holder != nullptr) add(*holder, map);
  if (const Memory* const below = map.ending_at(word)) add(*below, map, holder != nullptr);
}

void Capture::mark(std::string reason) {
  if (!is_marked()) launch_.reason = std::move(reason);
}

void Capture::mark_fault(Status status) {
  has_faulted_ = !is_marked() && unread_.empty();
  launch_.reason = fmt::format("it ended its context with {}", real_driver().name_of(status));
}

bool Capture::shares_memory_with(const Capture& other) const {
  return std::ranges::any_of(pieces_, [&](const auto& entry) {
    const auto theirs = other.pieces_.find(entry.first);
    return theirs != other.pieces_.end() && !entry.second.is_bystander && !theirs->second.is_bystander;
  });
}

diff::Bytes Capture::read(const Memory& memory) const {
  diff::Bytes bytes(memory.bytes);
  memory.read(bytes.data(), stream_);
  REAL(cuStreamSynchronize, stream_);
  return bytes;
}

void Capture::read_before(const MemoryMap& map) {
  attempt([&] {
    while (!unread_.empty()) {
      for (const std::uint64_t address : std::exchange(unread_, {})) {
        Piece& piece = pieces_[address];
        piece.before = read(piece.memory);
        if (piece.memory.kind == Kind::array) continue;
        diff::for_each_address(piece.before, address, [&](std::size_t, std::uint64_t word) { follow(word, map); });
      }
    }
  });
}

void Capture::read_after(const std::optional<std::string>& output) {
  attempt([&] {
    for (auto& [address, piece] : pieces_) {
      diff::Bytes after = read(piece.memory);
      piece.varies |= has_after_ && after != piece.after;
      piece.after = std::move(after);
    }
    const bool is_repeated = !has_after_ || (output && output_ && diff::have_same_lines(*output, *output_));
    output_ = is_repeated ? output : std::nullopt;
    has_after_ = true;
  });
}

bool Capture::undo() {
  attempt([&] {
    for (const auto& [address, piece] : pieces_) {
      if (piece.after != piece.before) piece.memory.write(piece.before.data(), stream_);
    }
    REAL(cuStreamSynchronize, stream_);
  });
  return !is_marked();
}

std::uint64_t Capture::bytes() const {
  std::uint64_t sum = 0;
  for (const auto& [address, piece] : pieces_) sum += piece.memory.bytes;
  return sum;
}

bool Capture::shares_memory_with_host() const {
  return std::ranges::any_of(pieces_, [](const auto& entry) { return entry.second.memory.is_shared_with_host(); });
}

void Capture::queue_copies(Moment moment, std::byte* staging) {
  attempt([&] {
    if (moment == Moment::after) staging += bytes();
    for (const auto& [address, piece] : pieces_) {
      piece.memory.read(staging, stream_);
      staging += piece.memory.bytes;
    }
  });
}

void Capture::take_copies(const std::byte* staging, const MemoryMap& map) {
  attempt([&] {
    const std::byte* after = staging + bytes();
    for (auto& [address, piece] : pieces_) {
      piece.before.assign(staging, staging + piece.memory.bytes);
      piece.after.assign(after, after + piece.memory.bytes);
      staging += piece.memory.bytes;
      after += piece.memory.bytes;
      diff::for_each_address(piece.before, address, [&](std::size_t, std::uint64_t word) {
        const Memory* const target = map.holding(word);
        if (target == nullptr || pieces_.contains(target->address)) return;
        refuse("it had to wait in its stream, where the recorder cannot follow pointers");
      });
    }
    has_after_ = true;
  });
}

void Capture::mark_if_it_points_into_heap(const MemoryMap& map) {
  const auto check = [&](const diff::Bytes& bytes, DeviceAddress address) {
    diff::for_each_address(bytes, address, [&](std::size_t, std::uint64_t word) {
      if (map.is_stray(word)) refuse("it keeps state in the device heap, which the driver does not show");
    });
  };
  attempt([&] {
    check(arguments_, 0);
    for (const auto& [address, piece] : pieces_) {
      if (piece.is_bystander) continue;
      check(piece.before, address);
      check(piece.after, address);
    }
  });
}

void Capture::write_to(diff::Writer& writer) {
  if (is_marked() && !has_faulted_) return writer.add(diff::RecordedLaunch{launch_.kernel, launch_.reason});
  launch_.units = code_->write_to(writer);
  launch_.arguments = writer.add_memory(arguments_);
  for (const auto& [address, piece] : pieces_) {
    diff::Region region{own_variables_.contains(address) ? Kind::variable : piece.memory.kind, piece.memory.name,
                        address, writer.add_memory(piece.before)};
    if (!has_faulted_) region.after = piece.after == piece.before ? region.before : writer.add_memory(piece.after);
    region.varies = piece.varies;
    region.bystander = piece.is_bystander;
    launch_.regions.push_back(std::move(region));
  }
  if (output_) launch_.output = writer.add_text(*output_);
  writer.add(launch_);
}

}  // namespace warpemu::cuda::recorder
