// A job that runs for the sake of what it leaves in its buffers.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "runtime/cli/job/job_device.hpp"
#include "runtime/cli/job/plan.hpp"
#include "runtime/cli/job/workspace.hpp"

namespace warpemu::cli {

struct Ending {
  /// What kernels printed.
  std::string output;
  /// The driver's name for the fault that stopped the job, if one did. The buffers then mean nothing.
  std::string fault;
  /// The emulator says more.
  std::optional<KernelFault> report;
  /// The buffers that are known to come out differently from run to run.
  std::set<std::string> unstable;
};

/// On the emulator. Whatever else may run a job, the emulator checks it and holds its buffers before and after.
class Execution {
 public:
  /// Throws for bad input. The job and the observer must outlive it.
  explicit Execution(const Job& job, const Addresses& wanted = {}, emulator::Observer* observer = nullptr);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  virtual ~Execution() = default;

  [[nodiscard]] JobDevice& device() { return device_; }
  [[nodiscard]] const Module& module() const { return module_; }
  [[nodiscard]] const isa::Module& code() const;
  [[nodiscard]] const Workspace& workspace() const { return workspace_; }
  /// Where kernels find the buffers.
  [[nodiscard]] virtual Addresses addresses() const;

  /// Only once.
  [[nodiscard]] virtual Ending run();

 protected:
  [[nodiscard]] const Job& job() const { return job_; }

 private:
  const Job& job_;
  JobDevice device_;
  Module module_;
  Workspace workspace_;
  Plan plan_;
};

/// The job with its PTX read or compiled, so that running it again costs neither.
[[nodiscard]] Job with_texts(Job job);

}  // namespace warpemu::cli
