#include "runtime/cli/diff/probing.hpp"

#include <algorithm>
#include <utility>

#include "runtime/api/devices.hpp"
#include "runtime/api/settings.hpp"

namespace warpemu::cli {
namespace {

/// No user's buffer can have this name.
constexpr std::string_view numbers_buffer = "launch numbers";

Both<Execution*> executions_of(const Trials& trials) { return {trials.ours.get(), trials.theirs.get()}; }

Buffer buffer_of(const Execution& execution, std::string_view name) { return execution.workspace().find(name).buffer; }

/// Whether a kernel may be given an address or a handle that is not the same on both sides.
bool arguments_differ(const Job& job, const Trials& trials) {
  const Addresses ours = trials.ours->addresses();
  const Addresses theirs = trials.theirs->addresses();
  const auto is_moved = [&](const Declaration& buffer) { return ours.at(buffer.name) != theirs.at(buffer.name); };
  const auto is_passed = [&](const Declaration& variable) {
    return std::ranges::any_of(job.launches, [&](const Launch& launch) { return launch.mentions(variable.name); });
  };
  return !job.images.empty() || std::ranges::any_of(job.buffers, is_moved) ||
         std::ranges::any_of(job.variables, is_passed);
}

/// Copies each launch's number into the module before it.
void number_launches(Job& job) {
  job.buffers.push_back({std::string(numbers_buffer), {Type::u64, Shape{job.launches.size()}, Iota{}}});
  std::vector<Launch> launches;
  for (std::uint64_t number = 0; Launch & launch : job.launches) {
    const Copy copy{{.name = std::string(numbers_buffer), .first = number, .end = number + 1},
                    {.name = std::string(diff::launch_variable)}};
    launches.push_back({.copy = copy, .order = {.stream = launch.order.stream}});
    launches.push_back(std::move(launch));
    ++number;
  }
  job.launches = std::move(launches);
}

void run_without_fault(Trials& trials) {
  trials.run();
  for (const Ending* ending : {&trials.our_ending, &trials.their_ending}) {
    if (ending->fault.empty()) continue;
    throw Error(fmt::format("with probes in it, the code ends in {}{}", ending->fault,
                            ending->report ? std::string(":\n") + ending->report->what() : ""));
  }
}

/// Variables do not count: the probes' own may move them, and one may hold another's address.
bool leaves_the_same(const Job& job, const Execution& plain, const Execution& probed) {
  return std::ranges::all_of(job.buffers, [&](const Declaration& buffer) {
    const auto array_of = [&](const Execution& execution) { return execution.workspace().find(buffer.name).array; };
    return find_mismatches(array_of(plain), array_of(probed), {}).count == 0;
  });
}

}  // namespace

Probing::Probing(const Sides& sides, const Trials& plain)
    : sides_(sides),
      plain_(plain),
      surveys_{diff::Survey(plain.ours->code(), arguments_differ(sides.ours.job, plain)),
               diff::Survey(plain.theirs->code(), arguments_differ(sides.ours.job, plain))},
      probes_(diff::pair_probes(surveys_[0], surveys_[1])) {
  // Launches in several streams may have to overlap, and would then overwrite each other's numbers.
  const std::vector<Launch>& launches = sides.ours.job.launches;
  numbers_launches_ = launches.size() > 1 && std::ranges::all_of(launches, [&](const Launch& launch) {
                        return launch.order.stream == launches.front().order.stream;
                      });
}

Sides Probing::instrumented(Both<diff::Instrumentation> how) const {
  Sides sides = sides_;
  for (std::size_t side = 0; Job * job : {&sides.ours.job, &sides.theirs.job}) {
    how[side].probes = probes_[side];
    how[side].keeps_time = side == 0;
    const std::string name = job->ptx.front().text + " with probes";
    job->ptx = {{name}};
    job->texts = {{name, diff::instrument(surveys_[side], internal::device_named(job->options.device), how[side])}};
    job->options = internal::without_tools(job->options);
    // The plain run has ended, and this one takes many times as long.
    job->options.timeout = 0;
    for (const std::string_view variable : {diff::cells_variable, diff::log_variable, diff::launch_variable}) {
      job->variables.push_back({std::string(variable), {.type = Type::u64}});
    }
    if (numbers_launches_) number_launches(*job);
    ++side;
  }
  return sides;
}

Probing::Digests Probing::take_digests() const {
  const Sides sides = instrumented({});
  Trials trials(sides);
  run_without_fault(trials);
  Digests digests;
  for (std::size_t side = 0; const Execution* execution : executions_of(trials)) {
    digests.cells[side] = buffer_of(*execution, diff::cells_variable).read<diff::Digest>();
    digests.is_disturbed[side] = !leaves_the_same(sides_.ours.job, *executions_of(plain_)[side], *execution);
    ++side;
  }
  return digests;
}

Both<std::vector<diff::Record>> Probing::take_logs(const Digests& digests, std::span<const std::size_t> cells,
                                                   Both<diff::Instrumentation> extras) const {
  Both<diff::LogLayout> layouts;
  for (std::size_t side = 0; side < extras.size(); ++side) {
    const std::size_t extra =
        extras[side].focus ? static_cast<std::size_t>(diff::Identity::count) + extras[side].clues.size() : 0;
    layouts[side] = diff::lay_out_log(digests.cells[side], cells, static_cast<std::uint32_t>(extra));
    extras[side].log_records = layouts[side].records;
  }
  const Sides sides = instrumented(extras);
  Trials trials(sides);
  for (std::size_t side = 0; const Execution* execution : executions_of(trials)) {
    buffer_of(*execution, diff::cells_variable).write(std::as_bytes(std::span(layouts[side++].cursors)));
  }
  run_without_fault(trials);
  return {buffer_of(*trials.ours, diff::log_variable).read<diff::Record>(),
          buffer_of(*trials.theirs, diff::log_variable).read<diff::Record>()};
}

}  // namespace warpemu::cli
