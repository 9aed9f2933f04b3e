// `warpemu devices`: the GPUs that warpemu can stand in for.
#include <algorithm>
#include <string>
#include <vector>

#include "isa/device.hpp"
#include "runtime/api/settings.hpp"
#include "runtime/cli/command.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/system/console.hpp"

namespace warpemu::cli {
namespace {

using isa::DeviceProfile;
using Table = std::vector<std::vector<std::string>>;

struct Property {
  std::string_view label;
  /// Its heading in the list of all devices, if it is there.
  std::string_view heading;
  std::string value;
};

std::vector<Property> properties_of(const DeviceProfile& device) {
  const auto number = [](unsigned value) { return std::to_string(value); };
  const auto kib = [](unsigned bytes) { return fmt::format("{} KiB", bytes >> 10); };
  const auto extent = [](const auto& xyz) { return fmt::format("{},{},{}", xyz[0], xyz[1], xyz[2]); };
  return {
      {"Device", "DEVICE", std::string(device.name)},
      {"Product", "PRODUCT", std::string(device.product)},
      {"Target", "TARGET", fmt::format("sm_{}", device.architecture)},
      {"Newest PTX", "", fmt::format("{}.{}", device.ptx_version / 10, device.ptx_version % 10)},
      {"Multiprocessors (SMs)", "SMS", number(device.multiprocessors)},
      {"Clock", "", fmt::format("{} MHz", device.clock_mhz)},
      {"Memory", "MEMORY", fmt::format("{} GiB", device.memory_bytes >> 30)},
      {"Largest grid", "", extent(device.max_grid)},
      {"Largest block", "", extent(device.max_block)},
      {"Threads a block", "", number(device.max_threads_per_block)},
      {"Shared memory a block", "SHARED", kib(device.max_shared_bytes_per_block)},
      {"Registers a thread", "REGISTERS", number(device.max_registers_per_thread)},
      {"Blocks an SM", "", number(device.max_blocks_per_multiprocessor)},
      {"Warps an SM", "", number(device.max_warps_per_multiprocessor)},
      {"Registers an SM", "", number(device.registers_per_multiprocessor)},
      {"Shared memory an SM", "", kib(device.shared_bytes_per_multiprocessor)},
      {"Bytes of parameters", "", number(device.max_parameter_bytes)},
      {"Concurrent grids", "", number(device.max_concurrent_grids)},
  };
}

void print_table(const Table& table) {
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size() + 2);
  }
  widths.back() = 0;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) console::print(fmt::format("{:<{}}", row[i], widths[i]));
    console::print("\n");
  }
}

/// A row for each device.
Table list_all() {
  Table table(1);
  for (const DeviceProfile& device : isa::device_profiles()) {
    table.emplace_back();
    for (const Property& property : properties_of(device)) {
      if (property.heading.empty()) continue;
      if (table.size() == 2) table.front().emplace_back(property.heading);
      table.back().push_back(property.value);
    }
    if (&device == &isa::default_device()) table.back().front() += " (default)";
  }
  return table;
}

/// A column for each device.
Table compare(std::span<const std::string> names) {
  Table table;
  for (const Property& property : properties_of(isa::default_device())) table.push_back({std::string(property.label)});
  for (const std::string& name : names) {
    auto row = table.begin();
    for (const Property& property : properties_of(internal::device_named(name))) (row++)->push_back(property.value);
  }
  return table;
}

Status devices(const Invocation& invocation) {
  print_table(invocation.operands().empty() ? list_all() : compare(invocation.operands()));
  return Status::success;
}

}  // namespace

Command devices_command() {
  return {
      .name = "devices",
      .summary = "List the GPUs that --device can name",
      .usage = R"(Usage: warpemu devices [NAME...]

Lists the GPUs that warpemu can stand in for, or shows all the limits of some, side by side.
)",
      .examples = R"(Examples:
  warpemu devices
  warpemu devices k20 h100
)",
      .run = devices,
  };
}

}  // namespace warpemu::cli
