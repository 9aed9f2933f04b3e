// The names and descriptions of statuses.
#include <optional>

#include "isa/cuda_errors.hpp"
#include "runtime/cuda/api/types.hpp"

namespace warpemu::cuda {
namespace {

using isa::CudaError;

Status look_up(Status status, const char* CudaError::* field, const char** text) noexcept {
  if (text == nullptr) return Status::invalid_value;
  const std::optional<CudaError> found = isa::find_driver_error(static_cast<int>(status));
  *text = found ? (*found).*field : nullptr;
  return *text == nullptr ? Status::invalid_value : Status::success;
}

}  // namespace

Status cuGetErrorName(Status status, const char** name) noexcept { return look_up(status, &CudaError::name, name); }

Status cuGetErrorString(Status status, const char** description) noexcept {
  return look_up(status, &CudaError::description, description);
}

}  // namespace warpemu::cuda
