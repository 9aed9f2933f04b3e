// `warpemu occupancy`: how many blocks a multiprocessor holds, and why no more.
#include "emulator/model/occupancy.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "emulator/facts.hpp"
#include "emulator/footprint.hpp"
#include "runtime/api/cpp_names.hpp"
#include "runtime/api/devices.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/columns.hpp"
#include "runtime/cli/command.hpp"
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

/// What is asked about, in all but the size of its blocks.
struct Subject {
  BlockNeeds needs;
  /// Empty when there are only numbers.
  std::string kernel;
  /// The block sizes that it can be launched with.
  std::uint32_t least_threads = 1;
  std::uint32_t most_threads = 0;
};

/// An option's number, from `least` to `most`. For a shape, as in `16,16`, that is the product of its sides.
std::optional<std::uint64_t> number_of(const Invocation& invocation, std::string_view option, std::uint64_t least,
                                       std::uint64_t most, std::string_view whose) {
  const std::optional<std::string> text = invocation.value(option);
  if (!text) return std::nullopt;
  const std::vector<std::string_view> sides = split(*text, ',');
  const bool is_shape = option == "block" || option == "grid";
  std::uint64_t product = 1;
  bool fits = sides.size() <= (is_shape ? 3 : 1);
  for (const std::string_view side : sides) {
    const std::optional<std::uint64_t> count = to_count(side);
    fits = fits && count && !__builtin_mul_overflow(product, *count, &product);
  }
  if (!fits || product < least || product > most)
    refuse("--{}: expected from {} to {} for {}, not {}", option, least, most, whose, quote(*text));
  return product;
}

Subject read_kernel(const Invocation& invocation, const Options& options, std::uint64_t dynamic_bytes) {
  Job job;
  for (const std::string& file : invocation.operands()) job.ptx.push_back({.text = file});
  Device device(options);
  const Kernel kernel =
      choose_kernel(load_module(device, job), job, {.kernel = {.text = invocation.value("kernel").value_or("")}});
  const emulator::Executable& executable = internal::Access::state(kernel).executable();
  const DeviceProfile& profile = internal::Access::core(device).profile();
  const std::uint32_t most = footprint_of(executable, profile).max_threads_per_block;
  return {.needs = needs_of(executable, most, dynamic_bytes, profile),
          .kernel = internal::readable_name(kernel.name()),
          .least_threads = executable.kernel().tuning.required_threads ? most : 1,
          .most_threads = most};
}

Subject read_subject(const Invocation& invocation, const Options& options, const DeviceProfile& device) {
  const std::string whose = fmt::format("the {}", device.name);
  const std::uint64_t shared = number_of(invocation, "shared", 0, device.max_shared_bytes_per_block, whose).value_or(0);
  const auto registers = number_of(invocation, "regs", 1, device.max_registers_per_thread, whose);
  const bool has_kernel = !invocation.operands().empty();
  if (!has_kernel && invocation.has("kernel")) refuse("--kernel needs a PTX file to find it in");
  if (!has_kernel && !registers && !invocation.has("block") && !invocation.has("shared"))
    refuse("name a PTX file, or give --block, --regs or --shared; see 'warpemu occupancy --help'");
  Subject subject = has_kernel
                        ? read_kernel(invocation, options, shared)
                        : Subject{.needs = {.shared_bytes = shared}, .most_threads = device.max_threads_per_block};
  if (registers) subject.needs.registers = static_cast<std::uint32_t>(*registers);
  return subject;
}

Occupancy occupancy_at(std::uint32_t threads, BlockNeeds needs, const DeviceProfile& device) {
  needs.threads = threads;
  return occupancy_of(needs, device);
}

/// As CUDA chooses it: the most threads at once, and of those the largest block.
std::uint32_t best_block(const Subject& subject, const DeviceProfile& device) {
  const auto threads_at = [&](std::uint32_t size) { return size * occupancy_at(size, subject.needs, device).blocks; };
  std::uint32_t best = subject.most_threads;
  for (std::uint32_t size = best; size >= subject.least_threads; size = (size - 1) / warp_size * warp_size) {
    if (threads_at(size) > threads_at(best)) best = size;
  }
  return best;
}

std::string percent(double value) { return fmt::format("{:.3g}%", value); }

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

Rows sweep(const Subject& subject, std::uint32_t chosen, const DeviceProfile& device) {
  constexpr std::uint32_t last_small_step = 256;
  constexpr double percent_a_mark = 6.25;
  std::set sizes{chosen, subject.most_threads};
  for (std::uint32_t size = warp_size; size < subject.most_threads; size += size < last_small_step ? 32 : 64)
    sizes.insert(size);
  Rows rows{{"THREADS", "BLOCKS", "WARPS", "OCCUPANCY", "LIMITED BY"}};
  for (const std::uint32_t size : sizes) {
    const Occupancy occupancy = occupancy_at(size, subject.needs, device);
    const std::string bar(static_cast<std::size_t>(occupancy.percent / percent_a_mark), '#');
    rows.push_back({fmt::format("{}{}", size, size == chosen ? " <" : ""), std::to_string(occupancy.blocks),
                    std::to_string(occupancy.warps), fmt::format("{:>5} {}", percent(occupancy.percent), bar),
                    occupancy.limiters});
  }
  return rows;
}

Status occupancy(const Invocation& invocation) {
  // Nothing runs, so the tools that variables ask for have no business here.
  const Options given = invocation.apply_settings(Options::from_environment());
  const Options options{
      .device = given.device, .max_registers = given.max_registers, .multiprocessors = given.multiprocessors};
  const DeviceProfile& device = internal::device_of(options);
  const Subject subject = read_subject(invocation, options, device);
  const std::string whose = subject.kernel.empty() ? fmt::format("the {}", device.name) : quote(subject.kernel);
  const auto block = number_of(invocation, "block", subject.least_threads, subject.most_threads, whose);
  const auto grid = number_of(invocation, "grid", 1, emulator::volume(device.max_grid), whose);
  const std::uint32_t threads = block ? static_cast<std::uint32_t>(*block) : best_block(subject, device);
  const Occupancy occupancy = occupancy_at(threads, subject.needs, device);

  std::string text =
      fmt::format("{} the {}: {} a block{}, {}{} of shared memory\n", subject.kernel.empty() ? "On" : whose + " on",
                  device.name, counted(threads, "thread"), block ? "" : " (the best)",
                  subject.needs.registers != 0 ? counted(subject.needs.registers, "register") + " a thread, " : "",
                  counted(subject.needs.shared_bytes, "byte"));
  text += verdict(occupancy, device);
  if (grid && occupancy.blocks != 0) text += judge_grid(*grid, occupancy, device);
  text += '\n' + in_columns(resources(occupancy));
  if (subject.least_threads != subject.most_threads) text += '\n' + in_columns(sweep(subject, threads, device));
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
      .usage = R"(Usage: warpemu occupancy [FILE.ptx...|FILE.cu] [OPTIONS]

Works out the resident blocks and warps of a kernel, or of numbers alone, and what limits them, and
then does the same for other block sizes. A kernel's registers are an estimate of the GPU compiler's.
)",
      .examples = R"(Examples:
  warpemu occupancy --device k40 --block 128 --regs 32 --shared 0
  warpemu occupancy --device k40 --block 128 --grid 100
  warpemu occupancy samples/matrix_product/matrix_product.ptx --block 16,16
)",
      .options = {{"kernel", "NAME", "The entry, when the module has several."},
                  {"block", "X[,Y[,Z]]", "Threads in a block (default: the best number)."},
                  {"grid", "X[,Y[,Z]]", "Blocks in the grid, to see whether they fill the device."},
                  {"regs", "N", "Registers a thread (default: the kernel's estimate, or too few to matter)."},
                  {"shared", "BYTES", "Shared memory a block, besides the kernel's static."}},
      .takes_setting =
          [](std::string_view option) { return option == "device" || option == "sms" || option == "max-regs"; },
      .run = occupancy,
  };
}

}  // namespace warpemu::cli
