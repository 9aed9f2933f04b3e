#include "runtime/cuda/memory/tools.hpp"

#include "emulator/observers/poison.hpp"
#include "runtime/api/core.hpp"
#include "runtime/api/sanitizer/sanitizer.hpp"
#include "runtime/cuda/driver.hpp"

namespace warpemu::cuda {

void show_to_tools(const Region& fresh) {
  using enum Region::Kind;
  // These give addresses to memory that was already there: a graph keeps its own for all its launches.
  if (fresh.kind == registered || fresh.kind == mapped || fresh.kind == graph) return;
  const internal::Tools& tools = driver().core().tools;
  const emulator::Allocation* allocation = driver().memory().find(fresh.address);
  if (allocation == nullptr) return;
  if (tools.poison() != nullptr) tools.poison()->fill(*allocation);
  if (tools.sanitizer() != nullptr) tools.sanitizer()->note_program_allocation(*allocation);
}

void refuse_copy(DeviceAddress address, const std::string& why) {
  if (internal::Sanitizer* sanitizer = driver().core().tools.sanitizer()) sanitizer->note_refused_copy(address, why);
  refuse_loudly(Status::invalid_value, why);
}

}  // namespace warpemu::cuda
