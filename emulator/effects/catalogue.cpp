#include "emulator/effects/catalogue.hpp"

#include <array>

namespace warpemu::emulator {
namespace {

constexpr std::array effect_families = {
    find_address_effect,     find_bulk_copy_effect,  find_fetch_effect,         find_fragment_effect,
    find_machine_effect,     find_mbarrier_effect,   find_stack_effect,         find_surface_effect,
    find_tensor_copy_effect, find_tensor_map_effect, find_texture_query_effect, find_thread_copy_effect,
    find_warp_group_effect,
};

}  // namespace

std::optional<EffectChoice> find_effect(const isa::Instruction& instruction) {
  for (const auto find : effect_families) {
    if (const std::optional<EffectChoice> choice = find(instruction)) return choice;
  }
  return std::nullopt;
}

std::optional<SystemCall> find_system_call(std::string_view name) {
  const std::optional<SystemCall> call = find_c_library_call(name);
  return call ? call : find_device_runtime_call(name);
}

}  // namespace warpemu::emulator
