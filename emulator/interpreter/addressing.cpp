#include "emulator/interpreter/addressing.hpp"

#include <array>
#include <string>

#include <fmt/core.h>

#include "emulator/wording.hpp"

namespace warpemu::emulator {
namespace {

using isa::Space;

constexpr std::uint64_t word_bytes = sizeof(std::uint32_t);
/// By `Window`.
constexpr std::array window_spaces = {Space::shared, Space::local, Space::param};

class Locator {
 public:
  Locator(const Context& context, const Request& request)
      : context_(context), request_(request), space_(request.space), address_(request.address) {}

  Location locate() {
    // A kernel's parameters are a window within the global space.
    const SpaceAddress resolved = resolve_generic(*context_.launch, address_);
    if (space_ == Space::generic || (space_ == Space::global && resolved.space == Space::param)) {
      space_ = resolved.space;
      address_ = resolved.address;
    }
    if (space_ == Space::param && address_ < kernel_parameters_begin) space_ = Space::local;
    switch (space_) {
      case Space::shared:
      case Space::shared_cluster: return {in_shared(), Space::shared};
      case Space::local: return {in_local(), space_};
      case Space::param: return {in_parameters(), space_};
      default: return {in_global(), Space::global};
    }
  }

 private:
  [[noreturn]] void fail(FaultKind kind, const char* adjective, const std::string& where) const {
    throw Trap(kind, request_.lane,
               fmt::format("{} {} {}", adjective, describe_access(request_.kind, request_.bytes), where));
  }

  /// A word that starts inside `size` bytes passes where it may be a compiler's way to reach a narrower atomic.
  [[nodiscard]] bool fits(std::uint64_t offset, std::uint64_t size) const {
    const bool may_be_widened =
        request_.kind == AccessKind::atomic ||
        (request_.kind == AccessKind::load && (request_.is_ordered || context_.executable().program.may_widen_atomics));
    if (may_be_widened && request_.bytes == word_bytes && offset % word_bytes == 0) return offset < size;
    return Region{.size = size}.holds(offset, request_.bytes);
  }

  template <class Describe>
  void check(bool in_bounds, bool writable, const Describe& describe) const {
    if (!in_bounds) fail(FaultKind::illegal_address, "out-of-bounds", describe());
    if (address_ % request_.alignment != 0) {
      fail(FaultKind::misaligned_address, "misaligned",
           fmt::format("{}: the address must be a multiple of {}", describe(), request_.alignment));
    }
    if (!writable && request_.kind != AccessKind::load) {
      fail(FaultKind::illegal_address, "illegal", describe() + ", which is read-only");
    }
  }

  [[nodiscard]] std::byte* within(std::byte* host, std::uint64_t offset, std::uint64_t size, const char* title,
                                  bool writable = true) const {
    check(fits(offset, size), writable,
          [&] { return describe_offset(static_cast<std::int32_t>(offset), request_.bytes, title, size); });
    return host + offset;
  }

  [[nodiscard]] std::byte* in_shared() const {
    Block* owner = block_of_shared_address(context_, address_);
    Block& block = owner != nullptr ? *owner : *context_.block;
    const std::uint32_t floor = context_.executable().program.shared.floor;
    const char* title = &block == context_.block ? "the block's shared memory" : "another block's shared memory";
    return within(block.shared.data() + floor, address_ - block.facts.shared_origin - floor, context_.shared.size,
                  title);
  }

  [[nodiscard]] std::byte* in_local() const {
    Stacks& stacks = context_.warp->stacks;
    return within(stacks.of_lane(request_.lane), address_, stacks.tops[request_.lane], "the thread's local memory");
  }

  [[nodiscard]] std::byte* in_parameters() const {
    const std::vector<std::byte>& arguments = context_.launch->arguments;
    return within(const_cast<std::byte*>(arguments.data()), address_ - kernel_parameters_begin,
                  context_.executable().parameters.bytes, "the kernel's parameters", false);
  }

  [[nodiscard]] std::byte* in_global() const {
    if (address_ >= windows_begin && address_ < windows_end) fail_in_window();
    const Allocation* allocation = context_.memory->find_owner(address_);
    const bool in_bounds = allocation != nullptr && fits(address_ - allocation->address, allocation->reach);
    check(in_bounds, in_bounds && allocation->is_writable(),
          [&] { return context_.memory->describe(address_, request_.bytes); });
    return allocation->host + (address_ - allocation->address);
  }

  [[noreturn]] void fail_in_window() const {
    const Space space = window_spaces[(address_ - windows_begin) / window_bytes % window_kinds % window_spaces.size()];
    const bool is_own = resolve_generic(*context_.launch, address_).space != Space::global;
    fail(FaultKind::illegal_address, "illegal",
         is_own ? fmt::format("in the global space, through a generic pointer to {} memory", isa::name_of(space))
                : fmt::format("through a pointer to the {} memory of another grid: a parent can pass only global "
                              "memory to its children",
                              isa::name_of(space)));
  }

  const Context& context_;
  const Request& request_;
  Space space_;
  std::uint64_t address_;
};

}  // namespace

Location locate_anywhere(const Context& context, const Request& request) { return Locator(context, request).locate(); }

SpaceAddress resolve_generic(const Launch& launch, std::uint64_t address) {
  for (std::size_t window = 0; window < window_spaces.size(); ++window) {
    const std::uint64_t offset = address - launch.facts.windows[window];
    if (offset < window_bytes) return {window_spaces[window], offset};
  }
  return {Space::global, address};
}

Block* block_of_shared_address(const Context& context, std::uint64_t address) {
  if (!context.executable().program.shared.is_ranked) return context.block;
  const std::uint64_t rank = address >> shared_rank_shift;
  return rank < context.cluster->blocks.size() ? &context.cluster->blocks[rank] : nullptr;
}

}  // namespace warpemu::emulator
