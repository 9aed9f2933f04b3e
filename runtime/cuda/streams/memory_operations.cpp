// Stream memory operations. A wait is a kernel that spins, so that it blocks no thread, and so that a wait which
// nothing can end is reported like any other deadlock.
#include <cstring>
#include <string>

#include "emulator/launch.hpp"
#include "emulator/machine.hpp"
#include "emulator/memory/copy.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/streams/operation.hpp"

namespace warpemu::cuda {
namespace {

using Type = MemoryOperation::Type;

constexpr unsigned comparison_mask = 3;
constexpr unsigned flush_flag = 1U << 30;

/// A word is compared in the upper half of a doubleword, where it wraps around as it should.
constexpr const char* waiter_ptx = R"(
.visible .entry wait_for_value(.param .u64 where, .param .u64 wanted, .param .u32 comparison, .param .u32 shift) {
  .reg .b64 address, value, seen, mixed;
  .reg .b32 how, unused_bits, word;
  .reg .pred is_word, holds, is_asked, is_over;
  ld.param.u64 address, [where];
  ld.param.u64 value, [wanted];
  ld.param.u32 how, [comparison];
  ld.param.u32 unused_bits, [shift];
  setp.ne.u32 is_word, unused_bits, 0;
  shl.b64 value, value, unused_bits;
AGAIN:
  @is_word ld.volatile.u32 seen, [address];
  @!is_word ld.volatile.u64 seen, [address];
  shl.b64 seen, seen, unused_bits;
  sub.s64 mixed, seen, value;
  setp.ge.s64 is_over, mixed, 0;
  setp.eq.u32 is_asked, how, 1;
  @is_asked setp.eq.u64 is_over, seen, value;
  and.b64 mixed, seen, value;
  setp.eq.u32 is_asked, how, 2;
  @is_asked setp.ne.u64 is_over, mixed, 0;
  or.b64 mixed, seen, value;
  not.b64 mixed, mixed;
  shr.u64 mixed, mixed, unused_bits;
  setp.eq.u32 is_asked, how, 3;
  @is_asked setp.ne.u64 is_over, mixed, 0;
  @!is_over bra AGAIN;
  ret;
})";

struct Waiter {
  std::shared_ptr<emulator::LoadedModule> module =
      driver().machine().load(Code({{"<stream wait>", waiter_ptx}}, {0, nullptr, nullptr}).module);
};

std::size_t bytes_of(Type type) {
  switch (type) {
    case Type::wait_32:
    case Type::write_32: return sizeof(std::uint32_t);
    case Type::wait_64:
    case Type::write_64: return sizeof(std::uint64_t);
    case Type::flush:
    case Type::barrier: return 0;
  }
  throw Refusal(Status::invalid_value);
}

bool is_wait(Type type) { return type == Type::wait_32 || type == Type::wait_64; }

Ticket submit_wait(const MemoryOperation& wait, Slot slot) {
  const struct {
    std::uint64_t where, wanted;
    std::uint32_t comparison, shift;
  } arguments{wait.address, wait.value, wait.flags & comparison_mask, wait.type == Type::wait_32 ? 32U : 0U};
  const auto bytes = std::as_bytes(std::span(&arguments, 1));
  return submit_grid(slot, {.module = immortal<Waiter>().module, .arguments = {bytes.begin(), bytes.end()}});
}

Ticket submit_write(const MemoryOperation& write, Slot slot) {
  return submit_transfer(slot, "write", [write, bytes = bytes_of(write.type)] {
    announce_copy(write.address, 0, bytes);
    emulator::copy_bytes(host_address(write.address, bytes, Residence::device),
                         reinterpret_cast<const std::byte*>(&write.value), bytes);
  });
}

}  // namespace

MemoryOperations::MemoryOperations(const OperationsNodeParameters& request) : context(request.context) {
  constexpr unsigned most_operations = 256;
  require(request.flags == 0 && request.count <= most_operations);
  for (const MemoryOperation& operation : at(request.operations, request.count)) {
    if (const std::size_t bytes = bytes_of(operation.type)) {
      require(operation.address % bytes == 0 && residence_of(operation.address, bytes) != Residence::pageable);
      const Region* const region = region_at(operation.address);
      require(region == nullptr || (region->kind != Region::Kind::managed && region->kind != Region::Kind::pooled));
      require(is_wait(operation.type) ? (operation.flags & ~(comparison_mask | flush_flag)) == 0
                                      : operation.flags <= 1);
    }
    operations.push_back(operation);
  }
}

Ticket submit(const MemoryOperations& batch, Slot slot) {
  Ticket last = submit_marker(slot);
  for (const MemoryOperation& operation : batch.operations) {
    const Slot next{slot.stream, {&last, 1}};
    if (bytes_of(operation.type) != 0)
      last = is_wait(operation.type) ? submit_wait(operation, next) : submit_write(operation, next);
  }
  return last;
}

}  // namespace warpemu::cuda
