// `warpemu check`: parses and validates PTX.
#include <algorithm>
#include <string>

#include <warpemu/warpemu.hpp>

#include "frontend/frontend.hpp"
#include "runtime/api/devices.hpp"
#include "runtime/api/input_file.hpp"
#include "runtime/api/settings.hpp"
#include "runtime/cli/command.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/job/arguments.hpp"
#include "runtime/cli/system/console.hpp"

namespace warpemu::cli {
namespace {

Status describe_kernels(const Module& module) {
  Status status = Status::success;
  for (const Kernel& kernel : module.kernels()) {
    try {
      const Resources needs = kernel.resources();
      console::print(fmt::format("{}\n  {}, {} bytes spilled, {} bytes local, {} bytes shared\n", signature_of(kernel),
                                 counted(needs.registers, "register"), needs.spill_bytes, needs.local_bytes,
                                 needs.shared_bytes));
    } catch (const KernelFault&) {
      status = report_exception();
    }
  }
  return status;
}

Status check_file(const std::string& path, const Invocation& invocation, const Options& options) {
  const std::string bytes = internal::read_file(path, internal::largest_ptx_mib);
  const isa::DeviceProfile& device = internal::device_of(options);
  const frontend::LoadResult result = frontend::load_module(bytes, path, device);
  for (const frontend::Diagnostic& diagnostic : result.diagnostics) console::report(frontend::render(diagnostic));
  if (!result.module) return Status::bad_input;
  if (invocation.has("print")) console::print(frontend::print_for_assembler(*result.module, device));
  if (!invocation.has("verbose")) return Status::success;
  if (invocation.operands().size() > 1) console::print(path + ":\n");
  return describe_kernels(Device(options).load(bytes, path));
}

Status check(const Invocation& invocation) {
  if (invocation.operands().empty()) refuse("name a PTX file to check; see 'warpemu check --help'");
  if (invocation.has("print") && invocation.has("verbose")) refuse("--print and --verbose both need standard output");
  const Options options = invocation.apply_settings(internal::without_tools(Options::from_environment()));
  Status status = Status::success;
  for (const std::string& path : invocation.operands()) {
    try {
      status = std::max(status, check_file(path, invocation, options));
    } catch (const Error&) {
      status = std::max(status, report_exception());
    }
  }
  return status;
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .summary = "Parse and validate PTX files",
      .usage = R"(Usage: warpemu check FILE... [OPTIONS]

Parses and validates PTX without running it. Says nothing when all is well.
)",
      .examples = R"(Examples:
  warpemu check saxpy.ptx reduce.ptx
  warpemu check --device k20 saxpy.ptx
  warpemu check --verbose --max-regs 63 nbody.ptx
  warpemu check --print sketch.ptx > complete.ptx
)",
      .options = {{"verbose,v", "", "Print each kernel's parameters, registers, spills, local and shared memory."},
                  {"print", "", "Print the module as plain PTX with a full header."}},
      .takes_setting = [](std::string_view option) { return option == "device" || option == "max-regs"; },
      .run = check,
  };
}

}  // namespace warpemu::cli
