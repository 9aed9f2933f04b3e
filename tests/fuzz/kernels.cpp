// The targets that run whatever PTX loads. A kernel may fault or be stopped, but must never harm the host.
#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <optional>
#include <vector>

#include <fmt/core.h>
#include <warpemu/warpemu.hpp>

#include "runtime/api/sanitizer/sanitizer.hpp"
#include "runtime/api/state.hpp"
#include "tests/fuzz/targets.hpp"

namespace warpemu::fuzz {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr std::size_t buffer_words = 4096;

Options plain_options() { return {.threads = 1, .engine = Engine::interpreter, .timeout = 0.2}; }

struct Outcome {
  std::optional<Fault::Kind> fault;
  bool has_findings = false;
  Words memory;
};

/// Most serve as indices, and some are any bits.
Words first_contents() {
  Words words(buffer_words);
  for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = i % 5 == 4 ? i * 0x9e3779b9 : i * 7 % 61;
  return words;
}

/// A buffer for whatever could be a pointer, and a small count in all else.
std::vector<Argument> arguments_for(const Kernel& kernel, Device& device, std::vector<Buffer>& buffers) {
  static const Words contents = first_contents();
  std::vector<Argument> arguments;
  for (const Parameter& parameter : kernel.parameters()) {
    std::vector<std::byte> bytes(parameter.size);
    const bool points = parameter.size >= 8 && parameter.type != "f64" && buffers.size() < 16;
    const std::uint64_t value = points ? buffers.emplace_back(device.upload(contents)).address() : 37;
    std::copy_n(reinterpret_cast<const std::byte*>(&value), std::min(bytes.size(), sizeof value), bytes.begin());
    arguments.emplace_back(bytes);
  }
  return arguments;
}

/// Runs one of the module's kernels. `choice` also decides the shape.
Outcome run(std::string_view text, std::size_t choice, const Options& options) {
  Device device(options);
  device.redirect_output([](std::string_view) {});
  const std::vector<Kernel> kernels = device.load(text).kernels();
  if (kernels.empty()) return {};
  const Kernel& kernel = kernels[choice % kernels.size()];
  constexpr auto blocks = std::to_array<Dim3>({{32}, {64}, {128}, {45}, {8, 8}, {1}, {5, 3, 4}});
  std::vector<Buffer> buffers;
  Outcome outcome;
  try {
    device.launch(kernel, {{2}, blocks.at(choice / 256 % blocks.size()), 1024}, arguments_for(kernel, device, buffers));
    device.synchronize();
    for (const Buffer& buffer : buffers) std::ranges::copy(buffer.read<std::uint32_t>(), back_inserter(outcome.memory));
  } catch (const KernelFault& fault) {
    outcome.fault = fault.fault().kind;
  }
  const internal::Sanitizer* sanitizer = internal::Access::core(device).tools.sanitizer();
  outcome.has_findings = sanitizer != nullptr && sanitizer->has_findings();
  return outcome;
}

/// Whether results could depend on the order of threads, on time or on the registers of absent lanes, in a way that is
/// no finding of the sanitizer.
bool may_vary(std::string_view text) {
  constexpr auto causes = std::to_array<std::string_view>({"atom", "red.", "volatile", "relaxed", "acquire", "release",
                                                           "mbarrier", "activemask", "clock", "timer", "smid", "warpid",
                                                           "gridid", "launch", "cuda", "malloc", "mma", "matrix"});
  return std::ranges::any_of(causes,
                             [&](std::string_view cause) { return text.find(cause) != std::string_view::npos; });
}

}  // namespace

void run_kernels(std::string_view input) {
  const std::size_t choice = std::hash<std::string_view>()(input);
  Options options = plain_options();
  switch (choice >> 61) {
    case 0: options.schedule_seed = choice; break;
    case 1: options.sanitize = "all"; break;
    case 2: options.profile = true; break;
    case 3: options.max_registers = 16; break;
    case 4: options.cpu = Cpu::baseline; break;
    default: break;
  }
  (void)run(input, choice, options);
}

void run_kernels_on_both_engines(std::string_view input) {
  const std::size_t choice = std::hash<std::string_view>()(input);
  Options options = plain_options();
  const Outcome interpreted = run(input, choice, options);
  options.engine = Engine::jit;
  const Outcome compiled = run(input, choice, options);

  if (interpreted.fault == Fault::Kind::timeout || compiled.fault == Fault::Kind::timeout || may_vary(input)) return;
  if (interpreted.fault.has_value() == compiled.fault.has_value() && interpreted.memory == compiled.memory) return;
  // What a kernel with a race or an undefined value gives is not defined either.
  options = plain_options();
  options.sanitize = "all";
  options.timeout = 5;
  const Outcome checked = run(input, choice, options);
  if (checked.has_findings && !checked.fault) return;
  found(fmt::format("the engines differ: the interpreter {}, and the JIT {}", interpreted.fault ? "faults" : "ends",
                    compiled.fault ? "faults" : "ends"));
}

}  // namespace warpemu::fuzz
