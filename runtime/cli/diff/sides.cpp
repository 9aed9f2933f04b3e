#include "runtime/cli/diff/sides.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "runtime/api/settings.hpp"
#include "runtime/cli/diff/recorded.hpp"
#include "runtime/cli/job/on_gpu.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/cli/toolchain/compilers.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

/// Those that can change what a kernel computes, or should not.
constexpr auto side_settings = std::to_array<std::string_view>(
    {"device", "sms", "engine", "cpu", "threads", "max-regs", "fmad", "bounds", "poison", "schedule-seed", "ecc"});

std::unique_ptr<Execution> prepare(const Side& side) {
  if (side.gpu) return std::make_unique<GpuExecution>(side.job, *side.gpu, side.optimises);
  if (!side.recording.empty()) return std::make_unique<RecordedExecution>(side.job, side.recording);
  return std::make_unique<Execution>(side.job);
}

}  // namespace

Option against_option() {
  return {"against", "SIDE", "The other side (default gpu). Several add up: other.ptx and gpu.", true};
}

Opponent::Opponent(const Invocation& invocation) {
  std::ranges::copy(invocation.all("against"), std::back_inserter(words_));
  if (words_.empty()) words_.emplace_back("gpu");
  for (const std::string& word : words_) {
    const Origin origin(fmt::format("--against {}", abridge(word)));
    origin.blame([&] { add(word, origin); });
  }
  if (!recording_.empty() && words_.size() > 1) refuse("--against: a recording goes with nothing else");
  if (wants_gpu_ && !settings_.empty())
    refuse("--against: '{}' is for the emulator, not a GPU", settings_.begin()->first);
  if (wants_gpu_) gpu_ = diff::Driver::of_gpu();
}

void Opponent::add(const std::string& word, const Origin& origin) {
  const auto set = [&](std::string_view option, std::string_view value) {
    if (std::ranges::count(side_settings, option) == 0) refuse_unknown("option", option, side_settings);
    Options unused;
    std::ranges::find(internal::settings(), option, &internal::Setting::option)->apply(unused, value);
    settings_[std::string(option)] = {std::string(value)};
  };
  std::vector<std::string_view> names = {"gpu", "jit", "interpreter"};
  for (const isa::DeviceProfile& device : isa::device_profiles()) names.push_back(device.name);
  const std::string extension = lower_case(fs::path(word).extension().string());
  const Cut assignment = cut(word, '=');
  std::error_code error;
  if (word == "gpu") {
    wants_gpu_ = true;
  } else if (std::ranges::count(names, word) != 0) {
    set(isa::find_device(word) != nullptr ? "device" : "engine", word);
  } else if (assignment.found && !fs::exists(word, error)) {
    set(assignment.head == "seed" ? "schedule-seed" : assignment.head, assignment.tail);
  } else if (extension == ".ptx" || is_cuda_source(word)) {
    ptx_.push_back({word, origin});
  } else if (fs::exists(word, error) || word.find_first_of("./") != std::string::npos) {
    recording_ = word;
  } else {
    refuse("{}", did_you_mean(word, names)
                     .value_or("expected gpu, jit, interpreter, a device, seed=N, OPTION=VALUE, "
                               "a PTX file or a recording"));
  }
}

Options Opponent::their_options(Options ours) const {
  return Invocation(settings_).apply_settings(internal::without_tools(std::move(ours)));
}

Sides Opponent::sides_of(Job job) const {
  job = with_texts(std::move(job));
  Job other = job;
  if (settings_.contains("device"))
    std::erase_if(other.texts, [](const auto& text) { return is_cuda_source(text.first); });
  other.options = their_options(job.options);
  if (!ptx_.empty()) other.ptx = ptx_;
  std::vector<std::string> names = words_;
  std::ranges::replace(names, "gpu", "GPU");
  Sides sides{{"emulator", std::move(job)},
              {recording_.empty() ? fmt::format("{}", fmt::join(names, ", ")) : "recording", with_texts(other), gpu_,
               true, recording_}};
  Options& options = sides.ours.job.options;
  if (!ptx_.empty()) {
    sides.ours.name = sides.ours.job.ptx.front().text;
  } else if (settings_.contains("device")) {
    sides.ours.name = options.device;
  }
  // Left to itself, our side might come to use the very engine that it is to be compared with.
  if (options.engine == Engine::automatic && other.options.engine != Engine::automatic) {
    options.engine = other.options.engine == Engine::jit ? Engine::interpreter : Engine::jit;
    if (words_.size() == 1) sides.ours.name = options.engine == Engine::jit ? "jit" : "interpreter";
  }
  return sides;
}

Trials::Trials(const Sides& sides)
    : theirs(prepare(sides.theirs)), ours(std::make_unique<Execution>(sides.ours.job, theirs->addresses())) {}

void Trials::run() {
  our_ending = ours->run();
  // A GPU cannot be stopped, so it does not get what the emulator has found to hang.
  if (our_ending.report && our_ending.report->fault().kind == Fault::Kind::deadlock)
    throw KernelFault(*our_ending.report);
  their_ending = theirs->run();
}

}  // namespace warpemu::cli
