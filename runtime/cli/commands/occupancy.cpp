// `warpemu occupancy`: how many blocks a multiprocessor holds, and why no more.
#include "emulator/model/occupancy.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

#include "emulator/facts.hpp"
#include "emulator/footprint.hpp"
#include "runtime/api/cpp_names.hpp"
#include "runtime/api/devices.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/columns.hpp"
#include "runtime/cli/command.hpp"
#include "runtime/cli/job/from_options.hpp"
#include "runtime/cli/job/plan.hpp"
#include "runtime/cli/job/runner.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

using emulator::BlockNeeds;
using emulator::Occupancy;
using emulator::warp_size;
using isa::DeviceProfile;

/// What is asked about.
struct Subject {
  const DeviceProfile& device;
  /// All but the threads.
  BlockNeeds needs;
  /// Empty when there are only numbers.
  std::string kernel;
  /// The block sizes that it can be launched with.
  std::uint32_t least_threads = 1;
  std::uint32_t most_threads = device.max_threads_per_block;
  /// In threads and in blocks, where they are known.
  std::optional<std::uint64_t> block;
  std::optional<std::uint64_t> grid;
};

/// An option's number, from `least` to `most`. With `longest` it is a shape, as in `16,16`, and the product of its
/// sides.
std::optional<std::uint64_t> number_of(const Invocation& invocation, std::string_view option, std::uint64_t least,
                                       std::uint64_t most, std::string_view whose,
                                       std::span<const std::uint32_t> longest = {}) {
  const std::optional<std::string> text = invocation.value(option);
  if (!text) return std::nullopt;
  const std::vector<std::string_view> sides = split(*text, ',');
  std::uint64_t product = 1;
  bool fits = sides.size() <= std::max<std::size_t>(longest.size(), 1);
  for (const std::string_view side : sides) {
    const std::optional<std::uint64_t> count = to_count(side);
    fits = fits && count && !__builtin_mul_overflow(product, *count, &product);
  }
  if (!fits || product < least || product > most)
    refuse("--{}: expected from {} to {} for {}, not {}", option, least, most, whose, quote(*text));
  for (std::size_t i = 0; i < std::min(sides.size(), longest.size()); ++i) {
    if (to_count(sides[i]) > longest[i]) refuse("--{}: {} is at most {} for {}", option, "xyz"[i], longest[i], whose);
  }
  return product;
}

/// Nothing runs, so the tools that variables or a launch file ask for have no business here.
Options choose_options(const Invocation& invocation, const Options& defaults) {
  const Options given = invocation.apply_settings(defaults);
  return {.device = given.device,
          .multiprocessors = given.multiprocessors,
          .max_registers = given.max_registers,
          .fmad = given.fmad};
}

std::optional<std::uint64_t> shared_bytes_of(const Invocation& invocation, const DeviceProfile& device) {
  return number_of(invocation, "shared", 0, device.max_shared_bytes_per_block, fmt::format("the {}", device.name));
}

Subject read_numbers(const Invocation& invocation) {
  if (invocation.has("kernel")) refuse("--kernel needs a PTX file to find it in");
  if (!invocation.has("regs") && !invocation.has("block") && !invocation.has("shared"))
    refuse("name a PTX file, or give --block, --regs or --shared; see 'warpemu occupancy --help'");
  const DeviceProfile& device = internal::device_of(choose_options(invocation, Options::from_environment()));
  return {.device = device, .needs = {.shared_bytes = shared_bytes_of(invocation, device).value_or(0)}};
}

/// Of a launch file, the first launch counts, or the first of the kernel that is named.
Subject read_kernel(const Invocation& invocation) {
  const std::span<const std::string> files = invocation.operands();
  const Job job = read_job(Invocation(Invocation::Values{{"", {files.begin(), files.end()}}}));
  Device device(choose_options(invocation, job.options));
  const DeviceProfile& profile = internal::Access::core(device).profile();
  const Module module = load_module(device, job);
  std::optional<Kernel> kernel;
  if (const std::optional<std::string> name = invocation.value("kernel")) kernel = module.kernel(*name);
  const auto launch = std::ranges::find_if(job.launches, [&](const Launch& one) {
    if (one.copy || !one.origin.is_in_file()) return false;
    if (!kernel) kernel = choose_kernel(module, job, one);
    return choose_kernel(module, job, one).name() == kernel->name();
  });
  if (!kernel) kernel = choose_kernel(module, job, {});
  const bool has_shape = launch != job.launches.end();

  const emulator::Executable& executable = internal::Access::state(*kernel).executable();
  const std::uint32_t most = footprint_of(executable, profile).max_threads_per_block;
  const std::uint64_t shared =
      shared_bytes_of(invocation, profile).value_or(has_shape ? launch->shape.shared_bytes : 0);
  Subject subject{.device = profile,
                  .needs = needs_of(executable, most, shared, profile),
                  .kernel = internal::readable_name(kernel->name()),
                  .least_threads = executable.kernel().tuning.required_threads ? most : 1,
                  .most_threads = most};
  if (has_shape && !invocation.has("block")) {
    const emulator::Shape shape =
        launch->origin.blame([&] { return internal::Access::state(*kernel).fit(launch->shape); });
    subject.block = emulator::volume(shape.block);
    subject.grid = emulator::volume(shape.grid);
  }
  return subject;
}

Subject read_subject(const Invocation& invocation) {
  Subject subject = invocation.operands().empty() ? read_numbers(invocation) : read_kernel(invocation);
  const DeviceProfile& device = subject.device;
  const std::string of_device = fmt::format("the {}", device.name);
  const std::string of_kernel = subject.kernel.empty() ? of_device : quote(subject.kernel);
  if (const auto registers = number_of(invocation, "regs", 0, device.max_registers_per_thread, of_device))
    subject.needs.registers = static_cast<std::uint32_t>(*registers);
  if (const auto block =
          number_of(invocation, "block", subject.least_threads, subject.most_threads, of_kernel, device.max_block))
    subject.block = block;
  if (const auto grid = number_of(invocation, "grid", 1, emulator::volume(device.max_grid), of_device, device.max_grid))
    subject.grid = grid;
  return subject;
}

Occupancy occupancy_at(std::uint32_t threads, const Subject& subject) {
  BlockNeeds needs = subject.needs;
  needs.threads = threads;
  return occupancy_of(needs, subject.device);
}

std::uint32_t choose_threads(const Subject& subject) {
  if (subject.block) return static_cast<std::uint32_t>(*subject.block);
  const std::uint32_t best = emulator::best_block_size(
      subject.most_threads, [&](std::uint32_t threads) { return occupancy_at(threads, subject).blocks; });
  return std::max(best, subject.least_threads);
}

std::string percent(double value) { return fmt::format("{:g}%", std::round(value * 100) / 100); }

std::string heading(const Subject& subject, std::uint32_t threads, bool is_best) {
  const BlockNeeds& needs = subject.needs;
  return fmt::format("{} the {}: {} a block{}, {}{} of shared memory\n",
                     subject.kernel.empty() ? "On" : quote(subject.kernel) + " on", subject.device.name,
                     counted(threads, "thread"), is_best ? " (the best)" : "",
                     needs.registers != 0 ? counted(needs.registers, "register") + " a thread, " : "",
                     counted(needs.shared_bytes, "byte"));
}

std::string verdict(const Occupancy& occupancy, const DeviceProfile& device) {
  if (occupancy.blocks == 0)
    return fmt::format("Occupancy 0%: no such block fits, for want of {}\n", occupancy.limiters);
  return fmt::format("Occupancy {}: {} and {} of {} warps on each multiprocessor, limited by {}\n",
                     percent(occupancy.percent), counted(occupancy.blocks, "block"), occupancy.warps,
                     device.max_warps_per_multiprocessor, occupancy.limiters);
}

std::string judge_grid(std::uint64_t grid, const Occupancy& occupancy, const DeviceProfile& device) {
  const double blocks = static_cast<double>(grid) / device.multiprocessors;
  const double waves = blocks / occupancy.blocks;
  const std::string outcome = waves < 1 ? fmt::format("too few, so occupancy is {}", percent(occupancy.percent * waves))
                              : waves > 1 ? fmt::format("more than fit, so it takes {:.2f} waves", waves)
                                          : "just what fits";
  return fmt::format("A grid of {} has {:.2f} blocks and {:.2f} warps for each of {}: {}\n", grid, blocks,
                     waves * occupancy.warps, counted(device.multiprocessors, "multiprocessor"), outcome);
}

Rows resources(const Occupancy& occupancy) {
  Rows rows{{"RESOURCE", "AVAILABLE", "A BLOCK TAKES", "BLOCKS THAT FIT"}};
  for (const emulator::Resource& resource : occupancy.resources) {
    if (!resource.blocks) continue;
    rows.push_back({std::string(resource.name), std::to_string(resource.available), std::to_string(resource.taken),
                    std::to_string(*resource.blocks)});
  }
  return rows;
}

Rows sweep(const Subject& subject, std::uint32_t chosen) {
  constexpr std::uint32_t last_small_step = 256;
  constexpr double percent_a_mark = 6.25;
  std::set sizes{chosen, subject.most_threads};
  for (std::uint32_t size = warp_size; size < subject.most_threads; size += size < last_small_step ? 32 : 64)
    sizes.insert(size);
  Rows rows{{"THREADS", "BLOCKS", "WARPS", "OCCUPANCY", "LIMITED BY"}};
  for (const std::uint32_t size : sizes) {
    const Occupancy occupancy = occupancy_at(size, subject);
    const std::string bar(static_cast<std::size_t>(occupancy.percent / percent_a_mark), '#');
    rows.push_back({fmt::format("{}{}", size, size == chosen ? " <" : ""), std::to_string(occupancy.blocks),
                    std::to_string(occupancy.warps), fmt::format("{:>6} {}", percent(occupancy.percent), bar),
                    occupancy.limiters});
  }
  return rows;
}

Status occupancy(const Invocation& invocation) {
  const Subject subject = read_subject(invocation);
  const std::uint32_t threads = choose_threads(subject);
  const Occupancy occupancy = occupancy_at(threads, subject);
  std::string text = heading(subject, threads, !subject.block && occupancy.blocks != 0);
  text += verdict(occupancy, subject.device);
  if (subject.grid && occupancy.blocks != 0) text += judge_grid(*subject.grid, occupancy, subject.device);
  text += '\n' + in_columns(resources(occupancy));
  if (subject.least_threads != subject.most_threads) text += '\n' + in_columns(sweep(subject, threads));
  if (!subject.kernel.empty() && !invocation.has("regs"))
    text += "\nThe registers are an estimate of the GPU compiler's. 'ptxas -v' has the true count, for --regs.\n";
  console::print(text);
  return Status::success;
}

}  // namespace

Command occupancy_command() {
  return {
      .name = "occupancy",
      .summary = "Say how many blocks a multiprocessor holds, and why no more",
      .usage = R"(Usage: warpemu occupancy [FILE.ptx...|FILE.cu|FOLDER|FILE.toml] [OPTIONS]

Works out the resident blocks and warps of a kernel, or of numbers alone, and what limits them, and
then does the same for other block sizes. A kernel's registers are an estimate of the GPU compiler's.
A launch file gives the shape of its first launch, or of the first of --kernel.
)",
      .examples = R"(Examples:
  warpemu occupancy --device k40 --block 128 --regs 32 --shared 0
  warpemu occupancy --device k40 --block 128 --grid 100
  warpemu occupancy samples/matrix_product/matrix_product.ptx --block 16,16
  warpemu occupancy samples/spill --device m2090
)",
      .options = {{"kernel", "NAME", "The entry, when the module has several."},
                  {"block", "X[,Y[,Z]]", "Threads in a block (default: the launch file's, or the best number)."},
                  {"grid", "X[,Y[,Z]]", "Blocks in the grid, to see whether they fill the device."},
                  {"regs", "N", "Registers a thread (default: the kernel's estimate, or too few to matter)."},
                  {"shared", "BYTES", "Shared memory a block, besides the kernel's static."}},
      .takes_setting =
          [](std::string_view option) { return option == "device" || option == "sms" || option == "max-regs"; },
      .run = occupancy,
  };
}

}  // namespace warpemu::cli
