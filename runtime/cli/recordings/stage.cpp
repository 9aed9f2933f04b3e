#include "runtime/cli/recordings/stage.hpp"

#include <algorithm>
#include <utility>

#include "emulator/lowering/lower.hpp"
#include "runtime/api/parsing.hpp"
#include "runtime/api/report.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/job/kernel_output.hpp"
#include "runtime/cuda/status.hpp"
#include "runtime/diff/recording/images.hpp"
#include "runtime/diff/recording/traits.hpp"

namespace warpemu::cli {
namespace {

using diff::Region;
using Kind = emulator::Allocation::Kind;

Options with_limits_of(const diff::RecordedLaunch& launch, Options options) {
  options.pending_launches = launch.pending_launches.value_or(options.pending_launches);
  options.sync_depth = launch.sync_depth.value_or(options.sync_depth);
  options.heap_bytes = launch.heap_bytes.value_or(options.heap_bytes);
  return options;
}

}  // namespace

RecordedCode RecordedModules::code_of(const diff::RecordedLaunch& launch) {
  std::vector<diff::Content> key;
  for (const diff::Unit& unit : launch.units) key.push_back(unit.text);
  std::shared_ptr<const isa::Module>& module = modules_[key];
  if (!module) {
    std::uint64_t text_bytes = 0;
    for (const diff::Content text : key) text_bytes += reader_.size_of(text);
    reader_.check_room(text_bytes);
    std::vector<std::string> contents(key.size());
    std::vector<PtxText> texts;
    for (std::size_t i = 0; i < key.size(); ++i)
      texts.push_back({contents[i] = reader_.read_text(key[i]), launch.units[i].name});
    module = internal::parse_ptx(texts, device_).module;
  }
  const std::optional<std::uint32_t> kernel = diff::find_kernel(*module, launch.kernel);
  if (!kernel) refuse("its PTX does not define {}", quote(launch.kernel));
  const std::uint64_t bytes = emulator::lay_out_parameters(*module, module->functions[*kernel]).bytes;
  if (!launch.arguments || reader_.size_of(*launch.arguments) != bytes) refuse("its arguments do not fit its kernel");
  return {module, *kernel};
}

std::uint32_t variable_of(const diff::Reader& reader, const Region& region, const isa::Module& module) {
  const auto found = std::ranges::find_if(module.variables, [&](const isa::Variable& variable) {
    return (variable.space == isa::Space::global || variable.space == isa::Space::constant) &&
           variable.linkage != isa::Linkage::external && variable.name == region.name &&
           variable.size == reader.size_of(region.before);
  });
  if (found == module.variables.end()) refuse("its PTX has no variable {} of the recorded size", quote(region.name));
  return found - module.variables.begin();
}

Stage::Stage(const diff::Reader& reader, const diff::RecordedLaunch& launch, const RecordedCode& code, Options options)
    : reader_(reader), launch_(launch), core_(with_limits_of(launch, std::move(options))) {
  core_.machine.environment().redirect_output([this](std::string_view text) { keep_output(output_, text); });
  place_regions();
  request_ = {load(code),
              code.kernel,
              {launch.grid, launch.block, launch.cluster, launch.shared_bytes, launch.cooperative},
              reader.read(*launch.arguments)};
  // Only now, since loading has given the variables their initial values.
  for (std::size_t i = 0; i < regions_.size(); ++i)
    reader.read_into(launch.regions[i].before, regions_[i].bytes.data());
  place_images();
}

void Stage::place_regions() {
  std::uint64_t total = 0;
  for (const Region& region : launch_.regions) total += reader_.size_of(region.before);
  reader_.check_room(total);
  emulator::GlobalMemory& memory = core_.machine.memory();
  regions_.resize(launch_.regions.size());
  // Arrays may lie anywhere, so they come last.
  for (const bool arrays : {false, true}) {
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      const Region& region = launch_.regions[i];
      if ((region.kind == Region::Kind::array) != arrays) continue;
      const std::uint64_t bytes = reader_.size_of(region.before);
      const Kind kind = region.kind == Region::Kind::allocation ? Kind::buffer : Kind::variable;
      const emulator::Allocation* const placed = arrays ? &memory.allocate(bytes, Kind::buffer, region.name)
                                                        : memory.place(region.address, bytes, kind, region.name);
      if (placed == nullptr) refuse("{} cannot lie at its recorded address {:#x}", quote(region.name), region.address);
      regions_[i] = {placed->address, {placed->host, bytes}};
    }
  }
}

std::shared_ptr<emulator::LoadedModule> Stage::load(const RecordedCode& code) {
  std::vector<std::uint64_t> addresses(code.module->variables.size());
  std::vector<std::pair<std::uint32_t, diff::Content>> constants;
  for (const Region& region : launch_.regions) {
    if (region.kind != Region::Kind::variable) continue;
    const std::uint32_t index = variable_of(reader_, region, *code.module);
    if (code.module->variables[index].space == isa::Space::global) {
      addresses[index] = region.address;
    } else {
      constants.emplace_back(index, region.before);
    }
  }
  emulator::GlobalMemory& memory = core_.machine.memory();
  const auto image = std::make_shared<emulator::ModuleImage>(code.module, memory, nullptr, std::move(addresses));
  // A constant is in the module's bank for those who name it, and at its recorded address for those who point to it.
  for (const auto& [index, content] : constants) {
    reader_.read_into(content, memory.host_address(image->generic_address(index), reader_.size_of(content)));
  }
  return std::make_shared<emulator::LoadedModule>(image, core_.machine.environment());
}

void Stage::place_images() {
  for (diff::ImageObject image : launch_.images) {
    if (image.array) {
      const auto array = std::ranges::find(launch_.regions, image.memory.address, &Region::address);
      if (array == launch_.regions.end()) refuse("the array of one of its textures is missing");
      image.memory.address = regions_[array - launch_.regions.begin()].address;
    }
    try {
      core_.machine.environment().textures().place(image.handle, diff::object_of(image));
    } catch (const cuda::Refusal&) {
      refuse("warpemu does not support one of its textures");
    }
  }
}

void Stage::run() {
  try {
    const emulator::Executable& executable = request_.module->executable(request_.kernel);
    if (const auto misfit = find_misfit(executable, request_.shape, core_.profile())) throw InputError(misfit->message);
  } catch (const emulator::Fault& fault) {
    throw internal::publish(fault);
  }
  emulator::Scheduler& scheduler = core_.scheduler();
  scheduler.submit(scheduler.new_stream(), request_);
  scheduler.promise_no_more_work();
  scheduler.wait_for_all_streams();
  core_.throw_any_fault();
}

}  // namespace warpemu::cli
