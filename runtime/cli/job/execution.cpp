#include "runtime/cli/job/execution.hpp"

#include <memory>
#include <utility>

#include "runtime/api/devices.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/job/kernel_output.hpp"
#include "runtime/cli/job/runner.hpp"
#include "runtime/cli/job/watch.hpp"

namespace warpemu::cli {
namespace {

std::string driver_name_of(Fault::Kind kind) {
  using enum Fault::Kind;
  switch (kind) {
    case illegal_address:
    case stack_overflow: return "CUDA_ERROR_ILLEGAL_ADDRESS";
    case misaligned_address: return "CUDA_ERROR_MISALIGNED_ADDRESS";
    case illegal_instruction: return "CUDA_ERROR_ILLEGAL_INSTRUCTION";
    case assertion: return "CUDA_ERROR_ASSERT";
    case deadlock:
    case timeout: return "CUDA_ERROR_LAUNCH_TIMEOUT";
    case unsupported: return "CUDA_ERROR_NOT_SUPPORTED";
    default: return "CUDA_ERROR_LAUNCH_FAILED";
  }
}

}  // namespace

Execution::Execution(const Job& job, const Addresses& wanted, emulator::Observer* observer)
    : job_(job),
      device_(job.options, observer),
      module_(load_quietly(device_, job)),
      workspace_(job, device_, module_, wanted),
      plan_(job, device_, module_, workspace_) {}

const isa::Module& Execution::code() const { return internal::Access::state(module_).ptx.module->module(); }

Addresses Execution::addresses() const {
  Addresses addresses;
  for (const auto& [name, entry] : workspace_.entries()) addresses[name] = entry.buffer.address();
  return addresses;
}

Ending Execution::run() {
  const auto output = std::make_shared<std::string>();
  device_.redirect_output([output](std::string_view text) { keep_output(*output, text); });
  try {
    plan_.submit();
    watch(device_, plan_, [] { return false; });
  } catch (const KernelFault& fault) {
    return {*output, driver_name_of(fault.fault().kind), fault};
  }
  return {.output = std::move(*output)};
}

Job with_texts(Job job) {
  for (const Text& file : job.ptx)
    job.texts[file.text] = read_ptx(file, job, internal::device_named(job.options.device));
  return job;
}

}  // namespace warpemu::cli
