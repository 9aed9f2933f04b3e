// `warpemu fuzz`: compares two sides on random kernels.
#include <algorithm>
#include <limits>

#include "runtime/api/settings.hpp"
#include "runtime/cli/command.hpp"
#include "runtime/cli/diff/campaign.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/signals.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

constexpr std::uint64_t most_statements = 10000;
constexpr std::uint64_t any_number = std::numeric_limits<std::uint64_t>::max();

std::uint64_t read_number(const Invocation& invocation, std::string_view option, std::uint64_t usual,
                          std::uint64_t least, std::uint64_t most) {
  const std::optional<std::string> text = invocation.value(option);
  const std::optional<std::uint64_t> number = text ? to_count(*text) : usual;
  if (!number || *number < least || *number > most) {
    refuse("--{} {}: expected a whole number{}", option, abridge(*text),
           most == any_number ? fmt::format(", {} or more", least) : fmt::format(" from {} to {}", least, most));
  }
  return *number;
}

Status fuzz(const Invocation& invocation) {
  if (!invocation.operands().empty()) {
    refuse("fuzz makes its own kernels; to compare {}, use 'warpemu diff'", quote(invocation.operands().front()));
  }
  const bool only_prints = invocation.has("print");
  const std::uint64_t first = read_number(invocation, "seed", 0, 0, any_number);
  const std::uint64_t count = read_number(invocation, "count", only_prints ? 1 : 1000, 1, any_number);
  const auto size = static_cast<unsigned>(read_number(invocation, "size", 40, 1, most_statements));
  const Opponent opponent(
      only_prints && !invocation.has("against") ? Invocation(Invocation::Values{{"against", {"jit"}}}) : invocation);
  if (opponent.has_files()) refuse("--against: fuzz makes its own kernels, so no file can be its other side");
  const Campaign campaign(opponent, invocation.apply_settings(internal::without_tools(Options::from_environment())),
                          size);
  if (only_prints) {
    for (std::uint64_t i = 0; i < count && !console::output_failed(); ++i) console::print(campaign.ptx_of(first + i));
    return Status::success;
  }

  const InterruptCatcher interrupt;
  std::uint64_t tried = 0;
  std::uint64_t agreed = 0;
  while (tried < count && !interrupt.caught()) {
    console::show_status(fmt::format("kernel {} of {}", tried + 1, count));
    const Campaign::Verdict verdict = campaign.try_seed(first + tried++, invocation.value("save-dir").value_or(""));
    if (verdict == Campaign::Verdict::agree) {
      ++agreed;
    } else if (verdict == Campaign::Verdict::fault || !invocation.has("keep-going")) {
      break;
    }
  }
  console::show_status({});
  console::print(
      fmt::format("{} agree on {} of {}, from seed {}\n", campaign.names(), agreed, counted(tried, "kernel"), first));
  return agreed == count ? Status::success : Status::failure;
}

bool takes_setting(std::string_view option) {
  const auto taken = {"device", "threads", "engine", "cpu", "max-regs", "timeout", "schedule-seed"};
  return std::ranges::find(taken, option) != taken.end();
}

}  // namespace

Command fuzz_command() {
  return {
      .name = "fuzz",
      .summary = "Compare two sides on random kernels",
      .usage = R"(Usage: warpemu fuzz [OPTIONS]

Makes random kernels whose results PTX defines to the last bit, runs each on the emulator and on
another side, and compares. A kernel on which they differ is shrunk to a few lines and saved as a
launch file, for 'warpemu diff'.
)",
      .examples = R"(Sides:
  gpu, jit, interpreter, a device such as a100, seed=N, or an option such as cpu=baseline

Examples:
  warpemu fuzz --count 5000
  warpemu fuzz --against jit --seed 1000 --count 200
  warpemu fuzz --print --seed 7
)",
      .options = {against_option(),
                  {"count", "N", "Kernels to try (default 1000)."},
                  {"seed", "N", "The first kernel's number (default 0). The others follow it."},
                  {"size", "N", "Statements in a kernel (default 40)."},
                  {"keep-going", "", "Do not stop at the first kernel that differs."},
                  {"save-dir", "FOLDER", "Where such kernels are saved (default: here)."},
                  {"print", "", "Only print the kernel."}},
      .takes_setting = takes_setting,
      .run = fuzz,
  };
}

}  // namespace warpemu::cli
