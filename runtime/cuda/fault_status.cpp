#include "runtime/cuda/fault_status.hpp"

namespace warpemu::cuda {

Status status_of(emulator::FaultKind kind) noexcept {
  using enum emulator::FaultKind;
  switch (kind) {
    case illegal_address:
    case stack_overflow: return Status::illegal_address;
    case misaligned_address: return Status::misaligned_address;
    case illegal_instruction: return Status::illegal_instruction;
    case assertion: return Status::assertion;
    case deadlock:  // A GPU hangs until its watchdog ends the launch.
    case timeout: return Status::launch_timeout;
    case unsupported: return Status::not_supported;
    case out_of_memory: return Status::out_of_memory;
    case uncorrectable_ecc: return Status::uncorrectable_ecc;
    default: return Status::launch_failed;
  }
}

}  // namespace warpemu::cuda
