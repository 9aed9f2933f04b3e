#include "runtime/cli/job/from_options.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "runtime/cli/job/arguments.hpp"
#include "runtime/cli/job/launch_file.hpp"
#include "runtime/cli/outputs.hpp"
#include "runtime/cli/system/folders.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

/// Calls `use(value, origin)` for each value of an option, and blames the option for what it refuses.
template <class Use>
void for_each_value(const Invocation& invocation, std::string_view option, const Use& use) {
  for (const std::string& value : invocation.all(option)) {
    const Origin origin(fmt::format("--{} {}", option, abridge(value)));
    origin.blame([&] { use(std::string_view(value), origin); });
  }
}

std::uint64_t parse_count(std::string_view text) {
  const auto count = to_count(text);
  if (!count) refuse("expected a whole number, 0 or more");
  return *count;
}

Dim3 parse_dim3(std::string_view text) {
  Shape extents;
  for (const std::string_view part : split(text, ',')) {
    const auto extent = to_count(part);
    if (!extent) refuse("expected X, X,Y or X,Y,Z, as in 256 or 16,16");
    extents.push_back(*extent);
  }
  return to_dim3(extents, 1);
}

Cut parse_assignment(std::string_view text, std::string_view example) {
  const Cut assignment = cut(text, '=');
  if (!assignment.found || assignment.head.empty()) refuse("expected a name and '=', as in {}", example);
  return assignment;
}

/// The launch file that an operand means, or nothing for PTX.
std::optional<fs::path> as_launch_file(const fs::path& path) {
  if (!names_launch_file(path)) return std::nullopt;
  std::error_code error;
  if (!fs::is_directory(path, error)) return path;
  if (!fs::exists(path / "launch.toml", error) && !error) refuse("the folder '{}' has no launch.toml", path.string());
  return path / "launch.toml";
}

/// Whether an operand looks like a piece that the shell has split off a list.
bool is_stray_value(const std::string& operand) {
  std::error_code error;
  return !fs::exists(operand, error) && (operand.find_first_of("./") == std::string::npos ||
                                         classify_literal(cut(operand, ',').head) != Literal::none);
}

Job read_operands(const Invocation& invocation) {
  std::optional<fs::path> launch_file;
  std::vector<Text> ptx;
  for (const std::string& operand : invocation.operands()) {
    if (const auto path = as_launch_file(operand)) {
      if (std::exchange(launch_file, path)) refuse("{} is one launch file too many", quote(operand));
      continue;
    }
    if ((launch_file || !ptx.empty()) && is_stray_value(operand))
      refuse("{} is no file; values go between commas without spaces, and braces in quotes", quote(operand));
    ptx.push_back({.text = operand});
  }
  if (!launch_file && ptx.empty()) refuse("name a PTX file, a launch file or its folder; see 'warpemu run --help'");
  if (!launch_file && invocation.has("save-dir")) refuse("--save-dir is for the [save] table of a launch file");

  const Options options = Options::from_environment();
  Job job = launch_file ? read_launch_file(*launch_file, options, invocation.value("save-dir").value_or(""))
                        : Job{.options = options, .launches = {Launch{}}};
  if (!ptx.empty()) job.ptx = std::move(ptx);
  return job;
}

void read_launch(const Invocation& invocation, Job& job) {
  const auto launch = [&]() -> Launch& {
    if (job.launches.size() != 1) refuse("it would change one launch, but the file has {}", job.launches.size());
    if (job.launches.front().copy) refuse("it would change a launch, but the file has only a copy");
    return job.launches.front();
  };
  for_each_value(invocation, "kernel", [&](auto text, auto&) { launch().kernel = {.text = std::string(text)}; });
  for_each_value(invocation, "grid", [&](auto text, auto&) { launch().shape.grid = parse_dim3(text); });
  for_each_value(invocation, "block", [&](auto text, auto&) { launch().shape.block = parse_dim3(text); });
  for_each_value(invocation, "cluster", [&](auto text, auto&) { launch().shape.cluster = parse_dim3(text); });
  for_each_value(invocation, "cooperative", [&](auto, auto&) { launch().shape.cooperative = true; });
  for_each_value(invocation, "shared", [&](auto text, auto&) { launch().shape.shared_bytes = parse_count(text); });
  for_each_value(invocation, "args", [&](auto text, auto&) {
    launch().arguments.clear();
    for (const std::string_view item : split_arguments(text))
      launch().arguments.push_back({std::string(item), Origin("--args")});
  });
}

void read_declarations(const Invocation& invocation, std::string_view option, std::vector<Declaration>& declarations) {
  std::set<std::string_view> given;
  for_each_value(invocation, option, [&](std::string_view text, const Origin& origin) {
    const Cut assignment = parse_assignment(text, "x=f32:1000:iota");
    if (option == "buffer") check_buffer_name(assignment.head);
    if (!given.insert(assignment.head).second) refuse("{} is declared twice", quote(assignment.head));
    std::erase_if(declarations, [&](const Declaration& old) { return old.name == assignment.head; });
    declarations.push_back({std::string(assignment.head), parse_array_spec(assignment.tail), origin});
  });
}

/// Adds the option's entries to `entries`, in place of any that a launch file has for the same selection.
template <class Entry, class Make>
void read_results(const Invocation& invocation, std::string_view option, std::vector<Entry>& entries,
                  const Make& make) {
  for_each_value(invocation, option, [&](std::string_view text, const Origin& origin) {
    const Cut assignment = parse_assignment(text, "y=y.npy");
    std::erase_if(entries, [&](const Entry& old) {
      return old.selection.origin.is_in_file() && old.selection.text == assignment.head;
    });
    entries.push_back({parse_selection(assignment.head, origin), make(assignment.tail)});
  });
}

}  // namespace

std::vector<Option> job_options() {
  return {
      {"kernel", "NAME", "The entry to launch, when the module has several."},
      {"grid", "X[,Y[,Z]]", "Blocks in the grid (default 1)."},
      {"block", "X[,Y[,Z]]", "Threads in a block (default 1)."},
      {"cluster", "X[,Y[,Z]]", "Blocks in a cluster."},
      {"cooperative", "", "Run all blocks at once, with a barrier for the grid."},
      {"shared", "BYTES", "Dynamic shared memory for each block."},
      {"buffer", "NAME=ARRAY", "Allocate and fill a buffer.", true},
      {"variable", "NAME=ARRAY", "Fill a .global or .const variable. With a TYPE alone, only name it.", true},
      {"args", "A,B,...", "The kernel's arguments."},
      {"seed", "N", "The seed of random fills (default 0)."},
      {"print", "NAME,...", "Print buffers after the last launch.", true},
      {"save", "NAME=FILE", "Save a buffer as .npy, .csv, .tsv, .txt, .png or raw bytes.", true},
      {"save-dir", "FOLDER", "Where a launch file saves (default: beside itself)."},
      {"expect", "NAME=FILL", "Compare a buffer with a file, a list or any other fill.", true},
      {"atol", "[NAME=]X", "Accept this absolute difference,", true},
      {"rtol", "[NAME=]X", "plus this fraction of the expected value;", true},
      {"ulps", "[NAME=]N", "or this many units in the last place. All are 0 by default.", true},
  };
}

bool names_launch_file(const fs::path& operand) {
  std::error_code error;
  return fs::is_directory(operand, error) || lower_case(operand.extension().string()) == ".toml";
}

void read_tolerances(const Invocation& invocation, const NamedTolerances& tolerances, std::string_view noun) {
  std::vector<std::string_view> names;
  for (const auto& [name, tolerance] : tolerances) names.push_back(name);
  for (const std::string_view kind : tolerance_kinds) {
    for_each_value(invocation, kind, [&](std::string_view text, const Origin&) {
      if (names.empty()) refuse("a tolerance needs an --expect");
      const Cut named = cut(text, '=');
      if (named.found && std::ranges::count(names, named.head) == 0) refuse_unknown(noun, named.head, names);
      for (const auto& [name, tolerance] : tolerances) {
        if (!named.found || named.head == name) set_tolerance(*tolerance, kind, named.found ? named.tail : text);
      }
    });
  }
}

Job read_job_without_tolerances(const Invocation& invocation) {
  Job job = read_operands(invocation);
  job.options = invocation.apply_settings(job.options);
  for_each_value(invocation, "seed", [&](auto text, auto&) { job.seed = parse_count(text); });
  read_declarations(invocation, "buffer", job.buffers);
  read_declarations(invocation, "variable", job.variables);
  read_launch(invocation, job);

  if (invocation.has("print")) job.prints.clear();
  for_each_value(invocation, "print", [&](std::string_view text, const Origin& origin) {
    for (const std::string_view item : split(text, ',')) job.prints.push_back(parse_selection(item, origin));
  });
  read_results(invocation, "save", job.saves, [](auto text) { return parse_data_file(text); });
  read_results(invocation, "expect", job.expectations, [](auto text) { return parse_array_spec(text); });
  (void)claims_of(job);
  if (const auto folder = invocation.value("save-dir"); folder && !folder->empty()) make_folder(*folder);
  return job;
}

Job read_job(const Invocation& invocation) {
  Job job = read_job_without_tolerances(invocation);
  NamedTolerances tolerances;
  for (Expectation& one : job.expectations) tolerances.emplace_back(one.selection.name, &one.tolerance);
  read_tolerances(invocation, tolerances, "expected buffer");
  return job;
}

}  // namespace warpemu::cli
