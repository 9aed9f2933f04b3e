#include "runtime/debugger/engine/run.hpp"

#include <algorithm>
#include <utility>
#include <variant>

#include "runtime/api/sanitizer/sanitizer.hpp"
#include "runtime/api/state.hpp"
#include "runtime/cli/job/runner.hpp"
#include "runtime/cli/system/console.hpp"
#include "runtime/cli/toolchain/compilers.hpp"
#include "runtime/debugger/shown_types.hpp"

namespace warpemu::debugger {
namespace {

Options options_for_debugging(Options options) {
  options.schedule_seed = options.schedule_seed.value_or(0);
  // The clock goes on while the machine stands still.
  options.timeout = 0;
  return options;
}

Module load(Device& device, Recipe& recipe) {
  if (recipe.module != nullptr) {
    return internal::Access::make<Module>(
        internal::Access::state(device).core,
        internal::LoadedPtx{internal::Access::core(device).machine.load(recipe.module)});
  }
  cli::Job& job = recipe.job;
  for (const cli::Text& file : job.ptx) {
    const std::string& text = job.texts[file.text] = cli::read_ptx(file, job, internal::Access::core(device).profile());
    recipe.texts[cli::is_cuda_source(file.text) ? file.text + ".ptx" : file.text] = text;
  }
  Module module = cli::load_module(device, job);
  job.texts.clear();
  recipe.module = internal::Access::state(module).ptx.module->image().shared_module();
  recipe.variable_types = shown_types(*recipe.module);
  return module;
}

void keep_or_restore(cli::Declaration& declaration, const cli::Workspace& workspace, Recipe& recipe) {
  const cli::Workspace::Entry& entry = workspace.find(declaration.name);
  if (const auto kept = recipe.contents.find(declaration.name); kept != recipe.contents.end()) {
    Buffer(entry.buffer).write(std::span<const std::byte>(kept->second));
  } else if (declaration.spec.fill && std::holds_alternative<cli::DataFile>(*declaration.spec.fill)) {
    std::vector<std::byte>& bytes = recipe.contents[declaration.name];
    bytes.resize(entry.array.bytes());
    entry.buffer.read(std::span(bytes));
    declaration.spec = {entry.array.type, entry.array.shape};
  }
}

}  // namespace

Symbol symbol_of(const Recipe& recipe, const isa::Variable& variable, isa::Space space, std::uint64_t address) {
  std::vector<std::uint64_t> shape = variable.dimensions;
  if (variable.vector > 1) shape.push_back(variable.vector);
  const isa::Type type = recipe.variable_types[static_cast<std::size_t>(&variable - recipe.module->variables.data())];
  if (type != variable.type) shape = {variable.size / isa::bytes_of(type)};
  return {variable.name, type, std::move(shape), {space, address, variable.size}};
}

Run::Run(Recipe& recipe)
    : recorder_(mirror_, recipe.history_bytes, [this] { at_moment(); }),
      device_(options_for_debugging(recipe.job.options), &recorder_),
      module_(load(device_, recipe)),
      workspace_(recipe.job, device_, module_),
      plan_(recipe.job, device_, module_, workspace_) {
  for (cli::Declaration& buffer : recipe.job.buffers) keep_or_restore(buffer, workspace_, recipe);
  for (cli::Declaration& variable : recipe.job.variables) keep_or_restore(variable, workspace_, recipe);
  list_symbols(recipe);
  if (recipe.conclusion != Setup::Conclusion::none) {
    conclusion_.emplace(recipe.job, device_.tools(), workspace_, recipe.conclusion == Setup::Conclusion::quiet);
  }
  if (recipe.job.options.flips != 0) recorder_.expect_flips();
  device_.redirect_output([this](std::string_view text) {
    recorder_.note_output(text);
    if (conclusion_) conclusion_->note_output(text);
  });
  if (internal::Sanitizer* sanitizer = device_.tools().sanitizer()) {
    sanitizer->redirect(
        [this](std::string_view text) { has_ended_ ? cli::console::report(text) : recorder_.note_finding(text); });
  }
  plan_.submit();
  internal::Access::core(device_).scheduler().promise_no_more_work();
  host_ = std::thread([this] { wait_for_machine(); });
  std::unique_lock lock(mutex_);
  turn_passed_.wait(lock, [&] { return !is_machines_turn_; });
}

Run::~Run() {
  recorder_.stop();
  if (!has_ended_) {
    device_.tools().discard();
    device_.interrupt();
    go_on([] { return false; });
  }
  host_.join();
}

void Run::list_symbols(const Recipe& recipe) {
  const cli::Job& job = recipe.job;
  for (const std::vector<cli::Declaration>* declarations : {&job.buffers, &job.variables}) {
    for (const cli::Declaration& declaration : *declarations) {
      const auto& [buffer, array] = workspace_.find(declaration.name);
      symbols_.push_back(
          {declaration.name, array.type, array.shape, {isa::Space::global, buffer.address(), array.bytes()}});
    }
  }
  const emulator::ModuleImage& image = internal::Access::state(module_).ptx.module->image();
  const std::vector<isa::Variable>& variables = image.module().variables;
  for (std::uint32_t index = 0; index < variables.size(); ++index) {
    const bool is_declared = std::ranges::count(job.variables, variables[index].name, &cli::Declaration::name) != 0;
    if (image.holds(index) && !is_declared) {
      symbols_.push_back(symbol_of(recipe, variables[index], isa::Space::global, image.generic_address(index)));
    }
  }
}

void Run::go_on(const std::function<bool()>& stops) {
  std::unique_lock lock(mutex_);
  if (has_ended_) return;
  stops_ = &stops;
  is_machines_turn_ = true;
  turn_passed_.notify_one();
  turn_passed_.wait(lock, [&] { return !is_machines_turn_; });
}

cli::Status Run::conclude() {
  const cli::Status status = conclusion_->finish_tools();
  return std::max(status, conclusion_->judge(fault_));
}

void Run::at_moment() {
  if (stops_ != nullptr && !(*stops_)()) return;
  std::unique_lock lock(mutex_);
  is_machines_turn_ = false;
  turn_passed_.notify_one();
  turn_passed_.wait(lock, [&] { return is_machines_turn_; });
}

void Run::wait_for_machine() {
  try {
    device_.synchronize();
  } catch (const KernelFault& fault) {
    fault_ = fault;
  }
  const std::scoped_lock lock(mutex_);
  recorder_.stop();
  has_ended_ = true;
  is_machines_turn_ = false;
  turn_passed_.notify_one();
}

}  // namespace warpemu::debugger
