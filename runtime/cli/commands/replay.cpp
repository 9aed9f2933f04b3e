// `warpemu replay`: checks the emulator against recordings.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>
#include <utility>

#include "runtime/api/cpp_names.hpp"
#include "runtime/api/settings.hpp"
#include "runtime/cli/command.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/outputs.hpp"
#include "runtime/cli/recordings/extraction.hpp"
#include "runtime/cli/recordings/junit.hpp"
#include "runtime/cli/recordings/recording_run.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/system/file.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/diff/recording/order.hpp"
#include "runtime/diff/recording/reader.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;
using enum Verdict::Kind;

/// The context's limits are the recording's, and a launch has one device.
bool takes_setting(std::string_view setting) {
  return bears_on_launches(setting) && setting != "device-count" && setting != "pending-launches" &&
         setting != "sync-depth" && setting != "heap-bytes";
}

/// Each launch has a machine of its own, so tools that the environment asks for would overwrite their own files.
Options options_for(const Invocation& invocation, const diff::Provenance& provenance) {
  if (!invocation.has("device") && isa::find_device(provenance.device) == nullptr) {
    refuse("the recording is for the device {}, which this warpemu lacks; choose one with --device",
           quote(provenance.device));
  }
  const Options given = Options::from_environment();
  // A GPU lets a kernel run over the end of its memory, as far as the granule.
  return invocation.apply_settings({.device = provenance.device,
                                    .threads = given.threads,
                                    .engine = given.engine,
                                    .cpu = given.cpu,
                                    .max_registers = given.max_registers,
                                    .timeout = given.timeout,
                                    .bounds = Bounds::granule,
                                    .fmad = provenance.fmad,
                                    .schedule_seed = given.schedule_seed});
}

/// Deals the launches of all files out in turn.
class Shard {
 public:
  explicit Shard(const std::string& text) {
    const Cut fraction = cut(text, '/');
    number_ = to_count(fraction.head).value_or(0);
    count_ = to_count(fraction.tail).value_or(0);
    if (number_ == 0 || number_ > count_)
      refuse("--shard: expected I/N with I from 1 to N, such as 2/4, not {}", quote(text));
  }

  [[nodiscard]] bool takes_next() { return dealt_++ % count_ + 1 == number_; }

 private:
  std::uint64_t number_;
  std::uint64_t count_;
  std::uint64_t dealt_ = 0;
};

std::string name_of(const diff::RecordedLaunch& launch) { return abridge(internal::readable_name(launch.kernel)); }

std::string indented(std::string_view lines) {
  std::string text;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (at == 0 || lines[at - 1] == '\n') text += "  ";
    text += lines[at];
  }
  return text;
}

void print_totals(const TestSuite& suite) {
  std::string line = fmt::format("{}: {} agreed", suite.name, suite.count(agrees) + suite.count(varies));
  if (suite.count(varies) != 0) line += fmt::format(" ({} apart from scheduling)", suite.count(varies));
  if (suite.count(differs) != 0) line += fmt::format(", {} differed", suite.count(differs));
  if (suite.count(skipped) != 0) line += fmt::format(", {} skipped", suite.count(skipped));
  console::print(fmt::format("{}; recorded on {}\n", line, abridge(suite.provenance.card)));
}

class Replay {
 public:
  explicit Replay(const Invocation& invocation)
      : invocation_(invocation), shard_(invocation.value("shard").value_or("1/1")) {}

  Status run() {
    const std::optional<std::string> junit = invocation_.value("junit");
    if (junit) check_report(*junit);
    for (const std::string& path : invocation_.operands()) {
      TestSuite& suite = suites_.emplace_back(TestSuite{.name = path});
      try {
        const diff::Reader reader(path);
        suite.provenance = reader.provenance();
        invocation_.has("list") ? list(reader) : check(reader, suite);
      } catch (const InputError& error) {
        console::report_error(error.what());
        suite.cases.push_back({"reading the file", {unreadable, error.what()}});
        status_ = Status::bad_input;
      }
    }
    if (junit) {
      console::flush();  // The file may be standard output.
      write_file(*junit, junit_xml(suites_));
    }
    if (status_ == Status::success && invocation_.has("kernel")) check_kernel_names();
    return status_;
  }

 private:
  void check_report(const fs::path& file) const {
    claims_beside(invocation_).claim("--junit", file);
    OutputFile::check(file);
  }

  bool is_chosen(const diff::RecordedLaunch& launch) {
    kernels_.insert(launch.kernel);
    return diff::is_chosen(launch.kernel, invocation_.all("kernel")) && shard_.takes_next();
  }

  /// A slip in a name must not pass for success.
  void check_kernel_names() const {
    for (const std::string& name : invocation_.all("kernel")) {
      if (std::ranges::any_of(kernels_, [&](const auto& kernel) { return diff::is_chosen(kernel, {&name, 1}); }))
        continue;
      std::vector<std::string> known;
      for (const std::string& kernel : kernels_) known.push_back(internal::readable_name(kernel));
      refuse_unknown("kernel", name, std::vector<std::string_view>(known.begin(), known.end()));
    }
  }

  void list(const diff::Reader& reader) {
    const diff::Provenance& from = reader.provenance();
    console::print(fmt::format("{}: recorded on {}, driver {}\n", reader.path().string(), abridge(from.card),
                               abridge(from.driver)));
    std::uint64_t number = 0;
    for (const diff::RecordedLaunch& launch : reader.launches()) {
      ++number;
      if (!is_chosen(launch)) continue;
      std::uint64_t bytes = 0;
      for (const diff::Region& region : launch.regions) bytes += reader.size_of(region.before);
      const auto& [grid, block] = std::pair(launch.grid, launch.block);
      console::print(fmt::format("{:6}  {}: {}\n", number, name_of(launch),
                                 !launch.reason.empty()
                                     ? "not replayable: " + printable_lines(launch.reason)
                                     : fmt::format("grid {},{},{}, block {},{},{}, {} of memory", grid[0], grid[1],
                                                   grid[2], block[0], block[1], block[2], counted(bytes, "byte"))));
    }
  }

  void check(const diff::Reader& reader, TestSuite& suite) {
    reader.check_contents();
    const Options options = options_for(invocation_, reader.provenance());
    RecordedModules modules(reader, internal::device_named(options.device));
    std::set<std::pair<std::string, std::string>> remarks;
    std::uint64_t number = 0;
    for (const diff::RecordedLaunch& launch : reader.launches()) {
      ++number;
      if (!is_chosen(launch)) continue;
      const std::string name = fmt::format("launch {} ({})", number, name_of(launch));
      console::show_status(fmt::format("launch {} of {}", number, reader.launches().size()));
      const auto start = std::chrono::steady_clock::now();
      const Verdict verdict = replay(reader, launch, modules, options, invocation_.has("exact"));
      suite.cases.push_back(
          {name, verdict, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()});
      console::show_status({});
      if (verdict.kind == differs) {
        console::report_error(fmt::format("{}: {}: {}\n{}  to look into it, add --extract {}", suite.name, name,
                                          verdict.summary, indented(printable_lines(verdict.details)), number));
        status_ = std::max(status_, Status::failure);
      } else if (verdict.kind != agrees && !invocation_.has("quiet") &&
                 remarks.emplace(launch.kernel, verdict.summary).second) {
        // A loop of launches gets one remark.
        console::print(fmt::format("{}: {}{}: {}\n", suite.name, name, verdict.kind == skipped ? " is skipped" : "",
                                   printable_lines(verdict.summary)));
      }
    }
    if (!invocation_.has("quiet")) print_totals(suite);
  }

  const Invocation& invocation_;
  Shard shard_;
  std::vector<TestSuite> suites_;
  std::set<std::string> kernels_;
  Status status_ = Status::success;
};

Status extract_launch(const Invocation& invocation) {
  for (const char* const option : {"junit", "shard", "kernel", "list", "exact"}) {
    if (invocation.has(option)) refuse("--extract does not go with --{}", option);
  }
  if (invocation.operands().size() != 1) refuse("--extract takes one recording");
  const diff::Reader reader(invocation.operands().front());
  const std::string text = *invocation.value("extract");
  const std::uint64_t number = to_count(text).value_or(0);
  if (number == 0 || number > reader.launches().size()) {
    refuse("--extract: expected a launch's number from 1 to {}, not {}; --list shows them", reader.launches().size(),
           quote(text));
  }
  const fs::path folder = invocation.value("to").value_or(fmt::format("{}-{}", reader.path().stem().string(), number));
  extract(reader, reader.launches()[number - 1], options_for(invocation, reader.provenance()), folder);
  if (!invocation.has("quiet"))
    console::report(fmt::format("saved launch {} to {}", number, (folder / "launch.toml").string()));
  return Status::success;
}

Status run(const Invocation& invocation) {
  if (invocation.operands().empty()) refuse("name a recording; see 'warpemu replay --help'");
  // A bad option is no fault of the first recording.
  (void)internal::Core(options_for(invocation, {.device = Options{}.device}));
  if (invocation.has("extract")) return extract_launch(invocation);
  if (invocation.has("to")) refuse("--to is for --extract");
  if (invocation.has("list") && invocation.has("junit")) refuse("--list does not go with --junit");
  return Replay(invocation).run();
}

}  // namespace

Command replay_command() {
  return {
      .name = "replay",
      .summary = "Check the emulator against recordings, with no GPU",
      .usage = R"(Usage: warpemu replay FILE... [OPTIONS]
       warpemu replay FILE --extract N [--to FOLDER]

Runs each launch that 'warpemu record' wrote from its recorded memory, and compares what it leaves and
prints bit for bit. The device and --fmad are the recording's, and --bounds is granule, unless given.
)",
      .examples = R"(Examples:
  warpemu replay solver.wrec
  warpemu replay recordings/*.wrec --shard 2/4 --junit replay.xml
  warpemu replay solver.wrec --extract 17 --to case && warpemu debug case
)",
      .options = {{"junit", "FILE", "Write the results as JUnit XML."},
                  {"shard", "I/N", "Take every Nth launch from the Ith on, with I from 1 to N."},
                  {"kernel", "NAME", "Take only the launches of this kernel.", true},
                  {"exact", "", "Fail on results that depend on scheduling too."},
                  {"list", "", "List the launches, and run none."},
                  {"extract", "N", "Write that launch as a launch.toml, with its PTX and memory."},
                  {"to", "FOLDER", "A new folder for that (default: the file's name with -N)."},
                  {"quiet,q", "", "Report only what is wrong."}},
      .takes_setting = takes_setting,
      .run = run,
  };
}

}  // namespace warpemu::cli
