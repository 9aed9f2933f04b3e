// The targets that only read.
#include <algorithm>
#include <vector>

#include "frontend/frontend.hpp"
#include "frontend/images/image.hpp"
#include "runtime/api/device_file.hpp"
#include "runtime/cli/formats/formats.hpp"
#include "runtime/cli/job/execution.hpp"
#include "runtime/cli/job/launch_file.hpp"
#include "runtime/debugger/expressions/syntax.hpp"
#include "tests/fuzz/targets.hpp"

namespace warpemu::fuzz {
namespace {

void read_all(const cli::Array& array) {
  cli::for_each_chunk(array, [](std::uint64_t, cli::Elements) {});
}

/// To fill a large buffer rightly takes long, and shows nothing more.
bool is_large(const cli::Declaration& declaration) {
  return declaration.spec.shape && cli::count_of(*declaration.spec.shape) > 100'000;
}

}  // namespace

void read_ptx(std::string_view input) {
  const isa::DeviceProfile& device = isa::default_device();
  const frontend::LoadResult loaded = frontend::load_module(input, "input.ptx", device);
  for (const frontend::Diagnostic& diagnostic : loaded.diagnostics) (void)frontend::render(diagnostic);
  if (!loaded.module) {
    if (loaded.diagnostics.empty()) found("a module is refused without a word");
    return;
  }
  const frontend::LoadResult again = frontend::load_module(frontend::print_module(*loaded.module), "printed", device);
  if (!again.module) found("a printed module does not load:\n" + frontend::render(again.diagnostics.front()));
  (void)frontend::link_modules({*loaded.module, *again.module}, device);
}

void read_image(std::string_view input) {
  (void)frontend::Image::of(std::string(input)).ptx(isa::default_device(), "input");
}

void read_npy(std::string_view input) {
  const cli::DataFile file{saved_as("input.npy", input)};
  read_all(cli::read_array(file, input.size() % 2 == 0 ? std::nullopt : std::optional(isa::Type::bf16)));
}

void read_table(std::string_view input) {
  read_all(cli::read_array({saved_as("input.csv", input)}, input.size() % 2 == 0 ? isa::Type::f32 : isa::Type::s16));
}

/// As far as the first launch. Nothing is saved.
void read_launch_file(std::string_view input) {
  cli::Job job = cli::read_launch_file(saved_as("input.toml", input), {}, {});
  if (std::ranges::any_of(job.buffers, is_large) || std::ranges::any_of(job.variables, is_large)) return;
  job.options = {.threads = 1};
  const cli::Execution execution(job);
}

void read_device_file(std::string_view input) {
  const std::string text = internal::device_file_text(internal::read_device_file(saved_as("input.toml", input)));
  try {
    (void)internal::read_device_file(saved_as("printed.toml", text));
  } catch (const InputError& error) {
    found(std::string("a printed device does not load: ") + error.what());
  }
}

void read_expression(std::string_view input) { (void)debugger::parse_expression(input); }

}  // namespace warpemu::fuzz
