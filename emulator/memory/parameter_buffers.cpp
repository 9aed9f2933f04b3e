#include "emulator/memory/parameter_buffers.hpp"

#include <algorithm>

#include "emulator/memory/address_map.hpp"

namespace warpemu::emulator {
namespace {

constexpr std::uint64_t chunk_bytes = std::uint64_t{1} << 20;
constexpr std::size_t most_buffers = std::size_t{1} << 20;

}  // namespace

std::uint64_t ParameterBuffers::take(std::uint32_t bytes, std::uint64_t owner, const Purpose& purpose) {
  bytes = static_cast<std::uint32_t>(align_up(std::max(bytes, 1U), alignment));
  const std::scoped_lock lock(mutex_);
  std::vector<std::uint64_t>& vacant = vacant_[bytes / alignment];
  if (vacant.empty()) {
    if (buffers_.size() == most_buffers) return 0;
    if (chunk_ == nullptr || chunk_used_ + bytes > chunk_bytes) {
      chunk_ = &memory_.allocate(chunk_bytes, Allocation::Kind::variable, allocation_name);
      chunk_used_ = 0;
    }
    buffers_[chunk_->address + chunk_used_] = {chunk_->host + chunk_used_, bytes};
    vacant.push_back(chunk_->address + chunk_used_);
    chunk_used_ += bytes;
  }
  const std::uint64_t address = vacant.back();
  vacant.pop_back();
  Buffer& buffer = buffers_[address];
  buffer.owner = owner;
  buffer.purpose = purpose;
  std::fill_n(buffer.host, bytes, std::byte{});
  return address;
}

std::optional<ParameterBuffers::Buffer> ParameterBuffers::find(std::uint64_t address, std::uint64_t owner) const {
  const std::scoped_lock lock(mutex_);
  const auto found = buffers_.find(address);
  return found != buffers_.end() && found->second.owner == owner ? std::optional(found->second) : std::nullopt;
}

void ParameterBuffers::release(std::uint64_t address) {
  const std::scoped_lock lock(mutex_);
  if (Buffer& buffer = buffers_.at(address); buffer.owner != 0) release(address, buffer);
}

void ParameterBuffers::release_all_of(std::uint64_t owner) {
  const std::scoped_lock lock(mutex_);
  for (auto& [address, buffer] : buffers_) {
    if (buffer.owner == owner) release(address, buffer);
  }
}

void ParameterBuffers::release(std::uint64_t address, Buffer& buffer) {
  buffer.owner = 0;
  vacant_[buffer.bytes / alignment].push_back(address);
}

}  // namespace warpemu::emulator
