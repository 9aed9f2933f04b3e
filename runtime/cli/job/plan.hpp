// A job's launches and copies, checked against the module and the buffers, and ready to be queued.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "emulator/scheduler/work.hpp"
#include "runtime/cli/job/workspace.hpp"

namespace warpemu::cli {

/// The one that the launch names, or else the module's only one.
[[nodiscard]] Kernel choose_kernel(const Module& module, const Job& job, const Launch& launch);

class Plan {
 public:
  /// Refuses unknown names, and arguments and copies that do not fit. The job must outlive the plan.
  Plan(const Job& job, Device& device, const Module& module, const Workspace& workspace);

  /// Queues it all without waiting, since a launch may need a later one to run beside it. Before it queues anything,
  /// it refuses a shape that does not fit, and throws `KernelFault` for a kernel that needs something unsupported.
  void submit();

  [[nodiscard]] std::size_t size() const { return steps_.size(); }
  /// The index of the oldest launch that is not done, or else of the last.
  [[nodiscard]] std::size_t first_unfinished();

 private:
  struct Step {
    const Launch& launch;
    Stream stream;
    /// Empty for a copy.
    std::optional<Kernel> kernel;
    std::function<void(Stream&)> queue;
    emulator::Ticket ticket;
  };

  std::vector<Step> steps_;
  std::size_t finished_ = 0;
};

}  // namespace warpemu::cli
