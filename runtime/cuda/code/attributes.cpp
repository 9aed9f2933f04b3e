// The attributes of a function.
#include <algorithm>

#include "emulator/footprint.hpp"
#include "emulator/interpreter/executable.hpp"
#include "runtime/cuda/code/modules.hpp"
#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {
namespace {

/// More than this needs the program's consent.
constexpr int usual_shared_bytes = 48 * 1024;

}  // namespace

std::optional<int> Function::setting(FunctionAttribute which) const {
  for (const FunctionSettings* level : {&settings, kernel_settings}) {
    if (level != nullptr && level->contains(which)) return level->at(which);
  }
  return std::nullopt;
}

int Function::attribute(FunctionAttribute which) const {
  using enum FunctionAttribute;
  if (const std::optional<int> set = setting(which)) return *set;
  const isa::Module& code = *module->code->module;
  const isa::Tuning& tuning = code.functions[index].tuning;
  const auto needs = [&](std::uint32_t emulator::Footprint::* what) {
    return static_cast<int>(footprint_of(executable(), driver().profile()).*what);
  };
  switch (which) {
    case max_threads_per_block: return needs(&emulator::Footprint::max_threads_per_block);
    case shared_bytes: return needs(&emulator::Footprint::shared_bytes);
    case constant_bytes: return needs(&emulator::Footprint::constant_bytes);
    case local_bytes: return needs(&emulator::Footprint::local_bytes);
    case registers: return needs(&emulator::Footprint::registers);
    case ptx_architecture: return static_cast<int>(code.header.architecture);
    case binary_architecture: return static_cast<int>(driver().profile().architecture);
    case max_dynamic_shared_bytes: {
      const int allowed = std::min(usual_shared_bytes, static_cast<int>(driver().profile().max_shared_bytes_per_block));
      return std::max(allowed - needs(&emulator::Footprint::shared_bytes), 0);
    }
    case preferred_shared_carveout: return -1;
    case needs_cluster_size: return tuning.explicit_cluster ? 1 : 0;
    case cluster_width:
    case cluster_height:
    case cluster_depth:
      return static_cast<int>(
          tuning.required_cluster.value_or(isa::Extent{})[static_cast<int>(which) - static_cast<int>(cluster_width)]);
    case caches_global_loads:
    case allows_large_clusters:
    case cluster_scheduling: return 0;
  }
  throw Refusal(Status::invalid_value);
}

void Function::set_attribute(FunctionAttribute which, int value) {
  using enum FunctionAttribute;
  const auto require_from = [&](int least, int most) { require(value >= least && value <= most); };
  switch (which) {
    case max_dynamic_shared_bytes:
      require_from(0, static_cast<int>(driver().profile().max_shared_bytes_per_block) -
                          attribute(FunctionAttribute::shared_bytes));
      break;
    case preferred_shared_carveout: require_from(-1, 100); break;
    case cluster_width:
    case cluster_height:
    case cluster_depth:
      require(value >= 0);
      require(!executable().kernel().tuning.required_cluster || value == attribute(which), Status::not_permitted);
      break;
    case allows_large_clusters: value = value != 0 ? 1 : 0; break;
    case cluster_scheduling: require_from(0, 2); break;
    default: throw Refusal(Status::invalid_value);
  }
  settings[which] = value;
}

}  // namespace warpemu::cuda
