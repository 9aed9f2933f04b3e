#include "runtime/cudart/status.hpp"

#include <exception>
#include <new>
#include <utility>

#include "isa/cuda_errors.hpp"
#include "runtime/cudart/exports.hpp"

namespace warpemu::cudart {
namespace {

struct Failure : std::exception {
  explicit Failure(Status status) : status(status) {}

  Status status;
};

constinit thread_local Status last_error = Status::success;

}  // namespace

void fail(Status status) { throw Failure(status); }

Status status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure.status;
  } catch (const std::bad_alloc&) {
    return Status::out_of_memory;
  } catch (...) {
    return Status::unknown;
  }
}

Status remember(Status status) noexcept {
  if (status != Status::success && status != Status::not_ready) last_error = status;
  return status;
}

EXPORTED Status cudaGetLastError() noexcept { return std::exchange(last_error, Status::success); }
EXPORTED Status cudaPeekAtLastError() noexcept { return last_error; }
EXPORTED const char* cudaGetErrorName(int code) noexcept { return isa::find_runtime_error(code).name; }
EXPORTED const char* cudaGetErrorString(int code) noexcept { return isa::find_runtime_error(code).description; }

}  // namespace warpemu::cudart
