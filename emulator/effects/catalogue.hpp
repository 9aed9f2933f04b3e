// Effects: the instructions and system calls that act on the machine, and that are too rare for an operation of their
// own. Each family has a file, which says which of them it carries out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "emulator/lowering/ir.hpp"

namespace warpemu::emulator {

struct EffectChoice {
  /// Null for an instruction that does nothing here, such as a hint to a cache.
  Effect effect = nullptr;
  std::uint64_t detail = 0;
  /// Has the lanes wait until all of the warp that have not exited are there.
  bool needs_whole_warp = false;
  /// Puts the old values of the results before the other sources.
  bool reads_results = false;
};

/// Packs a plain struct for `Invocation::detail<T>()`.
template <class T>
[[nodiscard]] std::uint64_t as_detail(const T& options) {
  static_assert(sizeof(T) <= sizeof(std::uint64_t));
  std::uint64_t detail = 0;
  std::memcpy(&detail, &options, sizeof options);
  return detail;
}

/// Empty for an instruction that warpemu does not support.
[[nodiscard]] std::optional<EffectChoice> find_effect(const isa::Instruction& instruction);

/// A function that a module declares and warpemu supplies.
struct SystemCall {
  std::string_view name;
  Effect effect = nullptr;
  std::size_t argument_words = 0;
  std::size_t result_words = 0;
  std::uint64_t detail = 0;
};

[[nodiscard]] std::optional<SystemCall> find_system_call(std::string_view name);

/// Sources: size and alignment. The result is the local address.
void allocate_on_stack(Invocation& call);
/// The detail is the `isa::Special`.
void read_clock(Invocation& call);
/// Stands for an instruction that could not be translated.
void fail_as_unsupported(Invocation& call);

// The families. Each gives nothing for what is not its own.
[[nodiscard]] std::optional<EffectChoice> find_address_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_bulk_copy_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_fetch_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_fragment_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_machine_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_mbarrier_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_stack_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_surface_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_tensor_copy_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_tensor_map_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_texture_query_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_thread_copy_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<EffectChoice> find_warp_group_effect(const isa::Instruction& instruction);
[[nodiscard]] std::optional<SystemCall> find_c_library_call(std::string_view name);
[[nodiscard]] std::optional<SystemCall> find_device_runtime_call(std::string_view name);

}  // namespace warpemu::emulator
