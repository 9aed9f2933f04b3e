// Statuses: which one each failure gives, and their names.
#include "runtime/cuda/status.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <new>

namespace warpemu::cuda {
namespace {

struct StatusText {
  Status status;
  const char* name;
  const char* description;  ///< Word for word the driver's, since programs print it.
};

constexpr auto status_texts = std::to_array<StatusText>({
    {Status::success, "CUDA_SUCCESS", "no error"},
    {Status::invalid_value, "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
    {Status::out_of_memory, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
    {Status::not_initialized, "CUDA_ERROR_NOT_INITIALIZED", "initialization error"},
    {Status::invalid_device, "CUDA_ERROR_INVALID_DEVICE", "invalid device ordinal"},
    {Status::invalid_context, "CUDA_ERROR_INVALID_CONTEXT", "invalid device context"},
    {Status::no_binary_for_gpu, "CUDA_ERROR_NO_BINARY_FOR_GPU",
     "no kernel image is available for execution on the device"},
    {Status::invalid_ptx, "CUDA_ERROR_INVALID_PTX", "a PTX JIT compilation failed"},
    {Status::file_not_found, "CUDA_ERROR_FILE_NOT_FOUND", "file not found"},
    {Status::invalid_handle, "CUDA_ERROR_INVALID_HANDLE", "invalid resource handle"},
    {Status::not_found, "CUDA_ERROR_NOT_FOUND", "named symbol not found"},
    {Status::illegal_address, "CUDA_ERROR_ILLEGAL_ADDRESS", "an illegal memory access was encountered"},
    {Status::launch_timeout, "CUDA_ERROR_LAUNCH_TIMEOUT", "the launch timed out and was terminated"},
    {Status::context_is_destroyed, "CUDA_ERROR_CONTEXT_IS_DESTROYED", "context is destroyed"},
    {Status::assertion, "CUDA_ERROR_ASSERT", "device-side assert triggered"},
    {Status::illegal_instruction, "CUDA_ERROR_ILLEGAL_INSTRUCTION", "an illegal instruction was encountered"},
    {Status::misaligned_address, "CUDA_ERROR_MISALIGNED_ADDRESS", "misaligned address"},
    {Status::launch_failed, "CUDA_ERROR_LAUNCH_FAILED", "unspecified launch failure"},
    {Status::not_supported, "CUDA_ERROR_NOT_SUPPORTED", "operation not supported"},
    {Status::unknown, "CUDA_ERROR_UNKNOWN", "unknown error"},
});

Status look_up(Status status, const char* StatusText::* field, const char** text) noexcept {
  if (text == nullptr) return Status::invalid_value;
  const auto* found = std::ranges::find(status_texts, status, &StatusText::status);
  *text = found == status_texts.end() ? nullptr : found->*field;
  return *text == nullptr ? Status::invalid_value : Status::success;
}

void write_line(const char* prefix, std::string_view text) noexcept {
  std::fprintf(stderr, "%s%.*s\n", prefix, static_cast<int>(text.size()), text.data());
}

void report_error(std::string_view reason) noexcept { write_line("warpemu: error: ", reason); }

}  // namespace

void report(std::string_view message) noexcept { write_line("", message); }

void refuse_loudly(Status status, std::string_view reason) {
  report_error(reason);
  throw Refusal(status);
}

Status status_of(Fault::Kind kind) noexcept {
  switch (kind) {
    case Fault::Kind::illegal_address:
    case Fault::Kind::stack_overflow: return Status::illegal_address;
    case Fault::Kind::misaligned_address: return Status::misaligned_address;
    case Fault::Kind::illegal_instruction: return Status::illegal_instruction;
    case Fault::Kind::assertion: return Status::assertion;
    case Fault::Kind::deadlock:  // A GPU hangs until its watchdog ends the launch.
    case Fault::Kind::timeout: return Status::launch_timeout;
    case Fault::Kind::unsupported: return Status::not_supported;
    case Fault::Kind::out_of_memory: return Status::out_of_memory;
    default: return Status::launch_failed;
  }
}

Status status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const KernelFault& error) {
    report(error.what());
    return status_of(error.fault().kind);
  } catch (const PtxError& error) {
    report(error.what());
    return Status::invalid_ptx;
  } catch (const InputError& error) {
    report_error(error.what());
    return Status::invalid_value;
  } catch (const OutOfMemory&) {
    return Status::out_of_memory;
  } catch (const std::bad_alloc&) {
    return Status::out_of_memory;
  } catch (const std::exception& error) {
    report_error(error.what());
    return Status::unknown;
  } catch (...) {
    return Status::unknown;
  }
}

Status cuGetErrorName(Status status, const char** name) noexcept { return look_up(status, &StatusText::name, name); }

Status cuGetErrorString(Status status, const char** description) noexcept {
  return look_up(status, &StatusText::description, description);
}

}  // namespace warpemu::cuda
