// The names and descriptions of statuses.
#include "runtime/cuda/api/types.hpp"
#include "runtime/cuda/error_codes.hpp"

namespace warpemu::cuda {
namespace {

Status look_up(Status status, const char* StatusText::* field, const char** text) noexcept {
  if (text == nullptr) return Status::invalid_value;
  const StatusText* const found = text_of(status);
  *text = found == nullptr ? nullptr : found->*field;
  return *text == nullptr ? Status::invalid_value : Status::success;
}

}  // namespace

Status cuGetErrorName(Status status, const char** name) noexcept { return look_up(status, &StatusText::name, name); }

Status cuGetErrorString(Status status, const char** description) noexcept {
  return look_up(status, &StatusText::description, description);
}

}  // namespace warpemu::cuda
