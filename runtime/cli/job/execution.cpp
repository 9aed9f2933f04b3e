#include "runtime/cli/job/execution.hpp"

#include <memory>
#include <utility>

#include "isa/cuda_errors.hpp"
#include "runtime/api/devices.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/job/kernel_output.hpp"
#include "runtime/cli/job/runner.hpp"
#include "runtime/cli/job/watch.hpp"
#include "runtime/cuda/fault_status.hpp"

namespace warpemu::cli {
namespace {

std::string driver_name_of(Fault::Kind kind) {
  const cuda::Status status = cuda::status_of(static_cast<emulator::FaultKind>(kind));
  return isa::find_driver_error(static_cast<int>(status)).value().name;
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
