#include "runtime/cli/job/plan.hpp"

#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "runtime/api/cpp_names.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/job/arguments.hpp"

namespace warpemu::cli {
namespace {

using internal::Access;

std::function<void(Stream&)> bind_copy(const Copy& copy, const Workspace& workspace) {
  const Array from = copy.from.origin.blame([&] { return workspace.select(copy.from); });
  const Array to = copy.to.origin.blame([&] { return workspace.select(copy.to); });
  if (from.type != to.type || from.count() != to.count()) {
    copy.to.origin.fail(fmt::format("{} is {} of {}, but {} is {} of {}", quote(copy.to.text),
                                    counted(to.count(), "element"), isa::name_of(to.type), quote(copy.from.text),
                                    from.count(), isa::name_of(from.type)));
  }
  return [&copy, &workspace, bytes = to.bytes()](Stream& stream) {
    stream.copy(workspace.find(copy.to.name).buffer, workspace.find(copy.from.name).buffer, bytes,
                workspace.offset_of(copy.to), workspace.offset_of(copy.from));
  };
}

/// A job is in memory already, and a host that blocks could neither show progress nor notice Ctrl-C.
Stream unpaced(const Stream& stream) {
  return Access::make<Stream>(Access::state(stream).core, Access::state(stream).id, false);
}

void check_events(const std::vector<Launch>& launches) {
  std::set<std::string_view> recorded;
  for (const Launch& launch : launches) {
    for (const Text& event : launch.order.waits) {
      if (recorded.contains(event.text)) continue;
      const auto suggestion = did_you_mean(event.text, std::vector(recorded.begin(), recorded.end()));
      event.origin.fail(
          fmt::format("no launch above records {}{}", quote(event.text), suggestion ? "; " + *suggestion : ""));
    }
    if (!launch.order.record.empty()) recorded.insert(launch.order.record);
  }
}

}  // namespace

Kernel choose_kernel(const Module& module, const Job& job, const Launch& launch) {
  if (!launch.kernel.text.empty()) return launch.kernel.origin.blame([&] { return module.kernel(launch.kernel.text); });
  const std::vector<Kernel> kernels = module.kernels();
  if (kernels.size() == 1) return kernels.front();
  const std::string has = job.ptx.size() == 1 ? fmt::format("'{}' has", job.ptx.front().text) : "the PTX files have";
  if (kernels.empty()) job.ptx.front().origin.fail(fmt::format("{} no kernel: a kernel starts with .entry", has));
  std::vector<std::string> spelled;
  for (const Kernel& kernel : kernels) spelled.push_back(internal::readable_name(kernel.name()));
  const std::vector<std::string_view> names(spelled.begin(), spelled.end());
  launch.origin.fail(fmt::format("{} {} kernels, so name one with {}: {}", has, kernels.size(),
                                 launch.origin.is_in_file() ? "the key 'kernel'" : "--kernel", list_names(names)));
}

Plan::Plan(const Job& job, Device& device, const Module& module, const Workspace& workspace) {
  check_events(job.launches);
  std::map<std::string_view, Stream> streams;
  for (const Launch& launch : job.launches) {
    // The first is the device's own, so that traces number the streams from 1 in the order of the file.
    if (!streams.contains(launch.order.stream))
      streams.emplace(launch.order.stream,
                      unpaced(streams.empty() ? Access::state(device).stream : device.create_stream()));
    Step step{.launch = launch, .stream = streams.at(launch.order.stream)};
    if (launch.copy) {
      step.queue = bind_copy(*launch.copy, workspace);
    } else {
      const Kernel& kernel = step.kernel.emplace(choose_kernel(module, job, launch));
      step.queue = [&launch, kernel, arguments = bind_arguments(launch, kernel, workspace)](Stream& stream) {
        stream.launch(kernel, launch.shape, arguments);
      };
    }
    steps_.push_back(std::move(step));
  }
}

void Plan::submit() {
  for (const Step& step : steps_) {
    if (step.kernel) step.launch.origin.blame([&] { return Access::state(*step.kernel).fit(step.launch.shape); });
  }
  std::map<std::string_view, Event> events;
  for (Step& step : steps_) {
    const Order& order = step.launch.order;
    for (const Text& event : order.waits) step.stream.wait(events.at(event.text));
    step.launch.origin.blame([&] { step.queue(step.stream); });
    step.ticket = Access::core(step.stream).scheduler().last_in(Access::state(step.stream).id);
    if (!order.record.empty()) events.insert_or_assign(order.record, step.stream.record());
  }
}

std::size_t Plan::first_unfinished() {
  // Unlike a question through an event, this lets no work run under a schedule seed.
  const auto is_done = [](const Step& step) {
    return step.ticket == nullptr || Access::core(step.stream).scheduler().time_of(step.ticket);
  };
  while (finished_ + 1 < steps_.size() && is_done(steps_[finished_])) ++finished_;
  return finished_;
}

}  // namespace warpemu::cli
