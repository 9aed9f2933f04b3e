#include "runtime/playground/worker/analysis.hpp"

#include <map>
#include <ranges>

#include <fmt/format.h>

#include "isa/hardware.hpp"
#include "runtime/api/profile/profile.hpp"
#include "runtime/api/profile/reports.hpp"
#include "runtime/api/sanitizer/record.hpp"
#include "runtime/api/sanitizer/sanitizer.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/job/job_device.hpp"
#include "runtime/cli/job/plan.hpp"
#include "runtime/cli/job/runner.hpp"
#include "runtime/playground/worker/setup.hpp"

namespace warpemu::playground {
namespace {

using emulator::Counter;
using internal::profile::Kernel;
using internal::profile::Timeline;

constexpr std::uint64_t most_values = 1024;
constexpr std::size_t most_bars = 1000;

/// A job that has run to its end under the tools that its options name.
class Outcome {
 public:
  explicit Outcome(const cli::Job& job)
      : device_(job.options), module_(cli::load_module(device_, job)), workspace_(job, device_, module_) {
    device_.redirect_output([](std::string_view /*text*/) {});
    if (internal::Sanitizer* sanitizer = core().tools.sanitizer()) sanitizer->expect_fault();
    try {
      cli::Plan plan(job, device_, module_, workspace_);
      plan.submit();
      core().scheduler().promise_no_more_work();
      device_.synchronize();
    } catch (const KernelFault& fault) {
      fault_ = fault;
    }
  }

  [[nodiscard]] internal::Core& core() const { return internal::Access::core(device_); }
  [[nodiscard]] const cli::Workspace& workspace() const { return workspace_; }
  [[nodiscard]] const std::optional<KernelFault>& fault() const { return fault_; }

 private:
  cli::JobDevice device_;
  Module module_;
  cli::Workspace workspace_;
  std::optional<KernelFault> fault_;
};

Json describe_finding(const internal::Record& record) {
  const auto event = [](const internal::Record::Event& one) {
    const std::string thread = one.thread ? fmt::format("block ({}), thread ({})", fmt::join(one.thread->block, ","),
                                                        fmt::join(one.thread->thread, ","))
                                          : "";
    return Json::object(
        {{"what", one.what}, {"line", one.stack.empty() ? 0 : one.stack.front().ptx.line}, {"thread", thread}});
  };
  return Json::object({{"kind", record.kind->name},
                       {"message", record.message},
                       {"cure", record.kind->cure},
                       {"count", record.count},
                       {"events", Json::array(record.events, event)}});
}

Json describe_lines(const std::vector<Kernel>& kernels) {
  struct Line {
    emulator::Counts all;
    /// Of a line's several instructions, the one that ran most.
    emulator::Counts busiest;
  };
  std::map<const isa::Instruction*, emulator::Counts> instructions;
  for (const Kernel& kernel : kernels) {
    for (const emulator::FunctionCounts& function : kernel.counts.functions) {
      for (std::size_t i = 0; i < function.instructions.size(); ++i)
        instructions[&function.source->body[i]] += function.instructions[i];
    }
  }
  std::map<unsigned, Line> lines;
  for (const auto& [instruction, counts] : instructions) {
    if (counts[Counter::warp_instructions] == 0) continue;
    Line& line = lines[instruction->position.line];
    line.all += counts;
    if (counts[Counter::warp_instructions] > line.busiest[Counter::warp_instructions]) line.busiest = counts;
  }
  return Json::array(lines, [](const auto& entry) {
    using enum Counter;
    const auto& [all, busiest] = entry.second;
    return Json::object({{"line", entry.first},
                         {"runs", busiest[warp_instructions]},
                         {"instructions", all[warp_instructions]},
                         {"lanes", all[thread_instructions]},
                         {"splits", all[divergent_branches]},
                         {"launches", all[child_launches]},
                         {"globalRequests", all.global_requests()},
                         {"sectors", all.global_sectors()},
                         {"leastSectors", all.global_sectors() - all[excess_sectors]},
                         {"sharedRequests", all[shared_requests]},
                         {"passes", all[shared_passes]},
                         {"leastPasses", all[shared_passes] - all[bank_conflicts]}});
  });
}

Json describe_kernel(const Kernel& kernel, const isa::DeviceProfile& device) {
  const emulator::BlockNeeds& needs = kernel.counts.largest_launch.needs;
  Json limits = Json::array();
  for (const emulator::Resource& resource : kernel.occupancy.resources) {
    // The system's own share of shared memory would list it for every kernel.
    const bool is_unused = resource.taken == 0 || (resource.name == "shared memory" && needs.shared_bytes == 0);
    if (resource.blocks && (!is_unused || resource.blocks == kernel.occupancy.blocks)) {
      limits.push(Json::object({{"resource", resource.name}, {"blocks", resource.blocks}}));
    }
  }
  const auto hotspot = [](const internal::profile::Hotspot& one) {
    return Json::object({{"line", one.ptx.line}, {"evidence", one.evidence}, {"advice", one.advice}});
  };
  return Json::object({{"name", kernel.name},
                       {"blocksRun", kernel.counts.blocks},
                       {"threads", needs.threads},
                       {"registers", needs.registers},
                       {"spillBytes", kernel.counts.spill_slots * sizeof(std::uint32_t)},
                       {"sharedBytes", needs.shared_bytes},
                       {"blocks", kernel.occupancy.blocks},
                       {"warps", kernel.occupancy.warps},
                       {"mostWarps", device.max_warps_per_multiprocessor},
                       {"limits", limits},
                       {"hotspots", Json::array(kernel.worst_lines, hotspot)}});
}

Json describe_timeline(const Timeline& timeline, const isa::DeviceProfile& device) {
  const auto bar = [](const Timeline::Bar& one) {
    return Json::object({{"name", one.name}, {"start", one.period.start}, {"end", one.period.end}});
  };
  const auto row = [&](const Timeline::Row& one) { return Json::array(one.bars | std::views::take(most_bars), bar); };
  return Json::object({{"streams", Json::array(timeline.rows, row)},
                       {"seconds", timeline.seconds},
                       {"queues", device.hardware->host.work_queues}});
}

Json describe_buffers(const cli::Job& job, const cli::Workspace& workspace) {
  Json buffers = Json::object();
  for (const cli::Declaration& buffer : job.buffers) {
    const cli::Array& whole = workspace.find(buffer.name).array;
    Json values = Json::array();
    const auto take = [&](std::uint64_t /*first*/, cli::Elements elements) {
      for (std::size_t i = 0; i < elements.size(); ++i) values.push(cli::format_element(whole.type, elements[i]));
    };
    cli::for_each_chunk(cli::slice(whole, 0, std::min(whole.count(), most_values)), take);
    buffers.add(buffer.name, values);
  }
  return buffers;
}

}  // namespace

// The sanitizer turns optimisations off, which would change the count of registers. So each tool has a run of its own.
Json analyse(const Fields& setup) {
  cli::Job job = read_job(setup);
  job.options.schedule_seed = job.options.schedule_seed.value_or(0);
  Json reply = Json::object();
  {
    job.options.sanitize = "all";
    const Outcome checked(job);
    internal::Sanitizer& sanitizer = *checked.core().tools.sanitizer();
    sanitizer.finish();
    reply.add("findings", Json::array(sanitizer.records(), describe_finding));
  }
  job.options.sanitize.clear();
  job.options.profile = true;
  const Outcome counted(job);
  const internal::profile::Profile profile = counted.core().tools.profile()->analyse();
  const auto kernel = [&](const Kernel& one) { return describe_kernel(one, profile.device); };
  reply.add("fault", describe_fault(counted.fault()));
  reply.add("lines", describe_lines(profile.kernels));
  reply.add("kernels", Json::array(profile.kernels, kernel));
  reply.add("timeline", describe_timeline(profile.timeline, profile.device));
  reply.add("buffers", describe_buffers(job, counted.workspace()));
  return reply;
}

Json describe_fault(const std::optional<KernelFault>& fault) {
  return fault ? Json::object({{"report", fault->what()}, {"line", fault->fault().ptx_line}}) : Json();
}

}  // namespace warpemu::playground
