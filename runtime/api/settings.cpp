#include "runtime/api/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <string>
#include <tuple>

#include "runtime/api/messages.hpp"
#include "runtime/api/sanitizer/sanitizer.hpp"

namespace warpemu::internal {
namespace {

constexpr unsigned most_devices = 64;
constexpr unsigned most_threads = 1024;
constexpr unsigned most_registers = 255;
constexpr std::uint64_t most_flips = 1000000;
/// For a number that only the device can judge.
constexpr unsigned any_count = std::numeric_limits<unsigned>::max();
/// Some thirty years, which any clock's arithmetic survives.
constexpr double longest_timeout = 1e9;

template <class Number>
Number parse_number(std::string_view text, Number most, std::string_view what) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end() || text.starts_with('-') || !(number <= most)) {
    refuse("expected {}, not {}", what, quote(text));
  }
  return number;
}

std::uint64_t parse_limit(std::string_view text) {
  return parse_number(text, std::uint64_t{1} << 40, "a whole number up to 2^40");
}

std::uint64_t parse_seed(std::string_view text) {
  return parse_number(text, std::numeric_limits<std::uint64_t>::max(), "a whole number, 0 or more");
}

/// `names` is in the order of `Choice`.
template <class Choice, std::size_t count>
Choice parse_choice(std::string_view text, const std::array<std::string_view, count>& names) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) refuse_unknown("value", text, names);
  return static_cast<Choice>(found - names.begin());
}

bool parse_truth(std::string_view text) {
  return parse_choice<unsigned>(text, std::to_array<std::string_view>({"false", "true", "0", "1"})) % 2 != 0;
}

template <std::string Options::* file>
constexpr Setting output(std::string_view option, std::string_view variable, std::string_view help) {
  return {option, variable, "FILE", help, [](Options& options, std::string_view text) { options.*file = text; }, file};
}

constexpr auto all_settings = std::to_array<Setting>({
    {"device", "WARPEMU_DEVICE", "NAME",
     "The GPU to stand in for (default h100), or its FILE.toml; see 'warpemu devices'.",
     [](Options& options, std::string_view text) {
       std::ignore = device_named(text);
       options.device = text;
     }},
    {"device-count", "WARPEMU_DEVICE_COUNT", "N", "The devices that a CUDA program finds (default 1).",
     [](Options& options, std::string_view text) {
       constexpr std::string_view expected = "a number of devices from 1 to 64";
       options.device_count = parse_number(text, most_devices, expected);
       if (options.device_count == 0) refuse("expected {}, not {}", expected, quote(text));
     }},
    {"sms", "WARPEMU_SMS", "N", "Leave the device only so many multiprocessors.",
     [](Options& options, std::string_view text) {
       options.multiprocessors = parse_number(text, any_count, "a number of multiprocessors");
     }},
    {"clock", "WARPEMU_CLOCK", "MHZ", "Run at another of the device's clock levels.",
     [](Options& options, std::string_view text) {
       options.clock_mhz = parse_number(text, any_count, "a whole number of MHz, such as 875");
     }},
    {"ecc", "WARPEMU_ECC", "", "Protect memory with ECC, which takes a share of it on some devices.",
     [](Options& options, std::string_view text) { options.ecc = parse_truth(text); }},
    {"flips", "WARPEMU_FLIPS", "N", "Flip bits in so many words of device memory before each launch.",
     [](Options& options, std::string_view text) {
       options.flips = parse_number(text, most_flips, "a number of words up to 1000000");
     }},
    {"flip-bits", "WARPEMU_FLIP_BITS", "N", "Bits that flip in each such word: 1 (default) or 2.",
     [](Options& options, std::string_view text) {
       options.flip_bits = 1 + parse_choice<unsigned>(text, std::to_array<std::string_view>({"1", "2"}));
     }},
    {"flip-seed", "WARPEMU_FLIP_SEED", "N", "Chooses the words and the bits (default 0).",
     [](Options& options, std::string_view text) { options.flip_seed = parse_seed(text); }},
    {"threads", "WARPEMU_THREADS", "N", "Host threads (default: all that the affinity mask allows).",
     [](Options& options, std::string_view text) {
       options.threads = parse_number(text, most_threads, "a number of threads up to 1024");
     }},
    {"engine", "WARPEMU_ENGINE", "NAME", "auto (default), interpreter, or jit to compile every kernel first.",
     [](Options& options, std::string_view text) {
       options.engine = parse_choice<Engine>(text, std::to_array<std::string_view>({"auto", "interpreter", "jit"}));
     }},
    {"cpu", "WARPEMU_CPU", "LEVEL", "Host instructions: avx512, avx2, baseline, or best (default).",
     [](Options& options, std::string_view text) {
       options.cpu = parse_choice<Cpu>(text, std::to_array<std::string_view>({"best", "avx512", "avx2", "baseline"}));
     }},
    {"max-regs", "WARPEMU_MAX_REGS", "N", "Registers a thread before values spill (default: the device's).",
     [](Options& options, std::string_view text) {
       options.max_registers = parse_number(text, most_registers, "a number of registers up to 255");
     }},
    {"timeout", "WARPEMU_TIMEOUT", "SECONDS", "Stop a launch that takes longer (default: never).",
     [](Options& options, std::string_view text) {
       options.timeout = parse_number(text, longest_timeout, "a number of seconds, such as 2.5");
     }},
    {"bounds", "WARPEMU_BOUNDS", "MODE", "exact (default), or granule to tolerate overruns as a GPU does.",
     [](Options& options, std::string_view text) {
       options.bounds = parse_choice<Bounds>(text, std::to_array<std::string_view>({"exact", "granule"}));
     }},
    {"fmad", "WARPEMU_FMAD", "BOOL", "Fuse mul and add as the GPU's compiler does: true (default) or false.",
     [](Options& options, std::string_view text) { options.fmad = parse_truth(text); }},
    {"schedule-seed", "WARPEMU_SCHEDULE_SEED", "N", "Interleave threads in one reproducible order.",
     [](Options& options, std::string_view text) { options.schedule_seed = parse_seed(text); }},
    {"poison", "WARPEMU_POISON", "", "Fill fresh memory with a pattern that the seed chooses, not with zeros.",
     [](Options& options, std::string_view text) { options.poison = parse_truth(text); }},
    {"pending-launches", "WARPEMU_PENDING_LAUNCHES", "N", "Launches by kernels that may wait to start (default 2048).",
     [](Options& options, std::string_view text) { options.pending_launches = parse_limit(text); }},
    {"sync-depth", "WARPEMU_SYNC_DEPTH", "N", "Levels of kernels that may wait for children (default 2).",
     [](Options& options, std::string_view text) { options.sync_depth = parse_limit(text); }},
    {"heap-bytes", "WARPEMU_HEAP_BYTES", "N", "The heap of malloc in kernels (default 8388608).",
     [](Options& options, std::string_view text) { options.heap_bytes = parse_limit(text); }},
    output<&Options::trace>("trace", "WARPEMU_TRACE", "Write a timeline of grids and copies, for ui.perfetto.dev."),
    {"tree", "WARPEMU_TREE", "", "Print which kernel launched which.",
     [](Options& options, std::string_view text) { options.tree = parse_truth(text); }},
    {"sanitize", "WARPEMU_SANITIZE", "[=CHECKS]", "Look for bugs that a GPU hides, with all checks or those named.",
     [](Options& options, std::string_view text) { options.sanitize = parse_checks(text).empty() ? "" : text; }},
    {"suppressions", "WARPEMU_SUPPRESSIONS", "FILE", "Ignore the findings that this file names.",
     [](Options& options, std::string_view text) { options.suppressions = text; }},
    output<&Options::sanitize_json>("sanitize-json", "WARPEMU_SANITIZE_JSON", "Write the findings as JSON."),
    output<&Options::sanitize_sarif>("sanitize-sarif", "WARPEMU_SANITIZE_SARIF", "Write the findings as SARIF."),
    {"profile", "WARPEMU_PROFILE", "", "Count what each kernel does, and say which lines waste most.",
     [](Options& options, std::string_view text) { options.profile = parse_truth(text); }},
    output<&Options::profile_json>("profile-json", "WARPEMU_PROFILE_JSON",
                                   "Write the profile as JSON, with every line."),
    output<&Options::profile_html>("profile-html", "WARPEMU_PROFILE_HTML",
                                   "Write the profile as a page, with listings and a roofline."),
    output<&Options::profile_lcov>("profile-lcov", "WARPEMU_PROFILE_LCOV",
                                   "Write which lines threads have reached, for lcov's tools."),
});

}  // namespace

bool Setting::names_file(std::string_view value) const {
  return option == "device" ? is_device_file(value) : placeholder == "FILE" && !value.empty();
}

std::span<const Setting> settings() { return all_settings; }

void drop_outputs(Options& options) {
  for (const Setting& setting : all_settings) {
    if (setting.output != nullptr) (options.*setting.output).clear();
  }
}

Options without_tools(Options options) {
  options.tree = options.profile = false;
  options.sanitize = options.suppressions = "";
  drop_outputs(options);
  options.flips = 0;
  return options;
}

void check_ranges(const Options& options) {
  if (options.device_count == 0 || options.device_count > most_devices) {
    refuse("device_count is {}, but must be from 1 to {}", options.device_count, most_devices);
  }
  if (options.threads > most_threads) refuse("threads is {}, but can be at most {}", options.threads, most_threads);
  if (options.max_registers > most_registers) {
    refuse("max_registers is {}, but can be at most {}", options.max_registers, most_registers);
  }
  if (options.flips > most_flips) refuse("flips is {}, but can be at most {}", options.flips, most_flips);
  if (options.flip_bits != 1 && options.flip_bits != 2)
    refuse("flip_bits is {}, but must be 1 or 2", options.flip_bits);
  if (!(options.timeout >= 0 && options.timeout <= longest_timeout)) {
    refuse("timeout is {}, but must be from 0 to {} seconds", options.timeout, longest_timeout);
  }
}

}  // namespace warpemu::internal

warpemu::Options warpemu::Options::from_environment() {
  Options options;
  for (const internal::Setting& setting : internal::settings()) {
    const char* const value = std::getenv(std::string(setting.variable).c_str());
    // An empty variable is how scripts leave one unset.
    if (value == nullptr || *value == '\0') continue;
    try {
      setting.apply(options, value);
    } catch (const InputError& error) {
      internal::refuse("{}: {}", setting.variable, error.what());
    }
  }
  return options;
}
