#include "runtime/cli/diff/campaign.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "runtime/api/devices.hpp"
#include "runtime/cli/diff/comparison.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/folders.hpp"
#include "runtime/diff/fuzz/generator.hpp"
#include "runtime/diff/fuzz/shrinker.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;
using diff::Program;
using Verdict = Campaign::Verdict;

/// Far beyond what any of these kernels takes, so that only a miscompiled loop meets it.
constexpr double default_timeout = 10;

const isa::DeviceProfile& older(const Options& one, const Options& other) {
  const isa::DeviceProfile& first = internal::device_named(one.device);
  const isa::DeviceProfile& second = internal::device_named(other.device);
  return second.architecture < first.architecture ? second : first;
}

std::vector<std::string> input_of(const Program& program) {
  std::vector<std::string> words;
  for (const std::uint64_t word : program.input) words.push_back(fmt::format("{:#018x}", word));
  return words;
}

struct Outcome {
  Verdict verdict = Verdict::agree;
  /// Empty for buffers that differ, since to explain those takes another run.
  std::string cause;
};

Outcome judge(const Sides& sides) {
  try {
    Trials trials(sides);
    trials.run();
    const Comparison comparison(sides, trials);
    if (!comparison.has_fault()) return {comparison.agrees() ? Verdict::agree : Verdict::differ};
    return {Verdict::fault, comparison.agrees() ? comparison.summary() : comparison.differences().front()};
  } catch (const KernelFault& hang) {
    return {Verdict::fault, hang.what()};
  } catch (const InputError& error) {
    // A GPU's compiler may refuse a kernel. The emulator has loaded this one before, so its cause is another.
    if (!sides.theirs.gpu) throw;
    return {Verdict::refused, error.what()};
  }
}

void save(const Program& program, const std::string& ptx, const fs::path& path) {
  OutputFolder folder(path);
  folder.add("kernel.ptx", ptx);
  folder.add("input.txt", fmt::format("{}\n", fmt::join(input_of(program), "\n")));
  folder.add(
      "launch.toml",
      fmt::format("version = 1\nptx = \"kernel.ptx\"\n\n[buffers]\ninput = \"b64:input.txt\"\n"
                  "output = \"b64:{}x{}\"\n\n[[launch]]\ngrid = {}\nblock = {}\nargs = [\"input\", \"output\", 0]\n",
                  program.rows, Program::row_words, Program::blocks, Program::threads_per_block));
  folder.commit();
}

}  // namespace

Campaign::Campaign(const Opponent& opponent, Options options, unsigned size)
    : opponent_(opponent),
      options_(std::move(options)),
      size_(size),
      device_(older(options_, opponent.their_options(options_))) {
  if (options_.timeout == 0) options_.timeout = default_timeout;
}

std::string Campaign::ptx_of(std::uint64_t seed) const {
  return diff::to_ptx(diff::generate(seed, size_, device_).body, device_);
}

std::string Campaign::names() const {
  const Sides sides = sides_of({}, "kernel.ptx");
  return fmt::format("{} and {}", sides.ours.name, sides.theirs.name);
}

Sides Campaign::sides_of(const Program& program, const std::string& name) const {
  return opponent_.sides_of(
      {.ptx = {{name}},
       .texts = {{name, diff::to_ptx(program.body, device_)}},
       .options = options_,
       .buffers = {{"input", {.type = Type::b64, .fill = List{input_of(program)}}},
                   {"output", {.type = Type::b64, .shape = Shape{program.rows, Program::row_words}}}},
       .launches = {{.shape = {.grid = {Program::blocks}, .block = {Program::threads_per_block}},
                     .arguments = {{"input"}, {"output"}, {"0"}}}}});
}

Verdict Campaign::try_seed(std::uint64_t seed, const fs::path& folder) const {
  Program program = diff::generate(seed, size_, device_);
  const fs::path own = folder / fmt::format("fuzz-{}", seed);
  const Sides sides = sides_of(program, own / "kernel.ptx");
  const Outcome outcome = judge(sides);
  const Verdict verdict = outcome.verdict;
  if (verdict == Verdict::agree) return verdict;

  // Should shrinking end the process, or leave the GPU useless, the whole kernel is there.
  save(program, diff::to_ptx(program.body, device_), own);
  if (verdict == Verdict::fault && sides.theirs.gpu) {
    console::report_error(
        fmt::format("kernel {} faults or hangs, and is saved in {}:\n{}", seed, own.string(), outcome.cause));
    return verdict;
  }
  console::show_status(fmt::format("shrinking kernel {}", seed));
  program.body = diff::shrink(program.body, [&](const diff::Statements& body) {
    return diff::is_valid(body, device_) &&
           judge(sides_of({body, program.input, program.rows}, "kernel.ptx")).verdict == verdict;
  });
  const std::string ptx = diff::to_ptx(program.body, device_);
  save(program, ptx, own);
  console::report_error(fmt::format("{} do not agree on kernel {}. It is shrunk to this, and saved in {}:\n\n{}\n",
                                    names(), seed, own.string(), ptx.substr(ptx.find(".visible"))));
  report(program, own);
  return verdict;
}

void Campaign::report(const Program& program, const fs::path& folder) const {
  Sides sides = sides_of(program, folder / "kernel.ptx");
  if (const Outcome outcome = judge(sides); !outcome.cause.empty()) {
    console::report(outcome.cause);
  } else {
    Trials trials(sides);
    trials.run();
    for (const std::string& difference : Comparison(sides, trials).differences()) console::report(difference);
  }
  sides.theirs.optimises = false;
  if (sides.theirs.gpu && judge(sides).verdict == Verdict::agree) {
    console::report("note: they agree when the GPU's compiler does not optimise, so the fault is that compiler's");
  }
}

}  // namespace warpemu::cli
