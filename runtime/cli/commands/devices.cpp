// `warpemu devices`: the GPUs that warpemu can stand in for.
#include "runtime/api/devices.hpp"

#include <string>
#include <vector>

#include <fmt/format.h>

#include "runtime/api/device_file.hpp"
#include "runtime/cli/columns.hpp"
#include "runtime/cli/command.hpp"
#include "runtime/cli/error.hpp"
#include "runtime/cli/system/console.hpp"

namespace warpemu::cli {
namespace {

using isa::DeviceProfile;

struct Property {
  /// Empty between groups.
  std::string_view label;
  std::string value;
  /// Its heading in the list of all devices, if it is there.
  std::string_view heading;
};

std::string number(std::uint64_t value) { return value != 0 ? std::to_string(value) : "none"; }
std::string kib(unsigned bytes) { return bytes != 0 ? fmt::format("{:g} KiB", bytes / 1024.0) : "none"; }
std::string gib(std::uint64_t bytes) { return fmt::format("{:.4g} GiB", static_cast<double>(bytes) / (1 << 30)); }

/// A fused multiply-add counts as two operations.
std::string peak_gflops(const DeviceProfile& device, unsigned lanes, const std::vector<unsigned>& clocks_mhz) {
  std::vector<double> peaks;
  for (const unsigned mhz : clocks_mhz) peaks.push_back(2e-3 * lanes * device.multiprocessors * mhz);
  return lanes != 0 ? fmt::format("{:.0f}", fmt::join(peaks, ", ")) : "none";
}

std::vector<Property> properties_of(const DeviceProfile& device) {
  const auto& [granules, units, caches, atomics, clocks, memory, host] = *device.hardware;
  const std::vector<unsigned> levels = internal::clock_levels(internal::DeviceDescription(device));
  const auto since = [&](unsigned architecture) { return device.architecture >= architecture ? "yes" : "no"; };
  return {
      {"Device", std::string(device.name), "DEVICE"},
      {"Product", std::string(device.product), "PRODUCT"},
      {"Target", fmt::format("sm_{}", device.architecture), "TARGET"},
      {"Newest PTX", fmt::format("{}.{}", device.ptx_version / 10, device.ptx_version % 10)},
      {"Multiprocessors (SMs)", number(device.multiprocessors), "SMS"},
      {"Clock", fmt::format("{} MHz", device.clock_mhz), "CLOCK"},
      {"Clock levels, MHz", fmt::format("{}", fmt::join(levels, ", "))},
      {"  GFLOPS, f32", peak_gflops(device, units.f32_lanes, levels)},
      {"  GFLOPS, f64", peak_gflops(device, units.f64_lanes, levels)},
      {"  GFLOPS, f16 tensor cores", peak_gflops(device, units.tensor_products, levels)},
      {"Memory", gib(device.memory_bytes), "MEMORY"},
      {"Memory with ECC", memory.has_ecc ? gib(internal::memory_bytes_with_ecc(device)) : "no ECC"},
      {"Bandwidth", fmt::format("{:.0f} GB/s", memory.bytes_per_second() / 1e9), "BANDWIDTH"},
      {},
      {"Largest grid", fmt::format("{}", fmt::join(device.max_grid, ","))},
      {"Largest block", fmt::format("{}", fmt::join(device.max_block, ","))},
      {"Threads a block", number(device.max_threads_per_block)},
      {"Shared memory a block", kib(device.max_shared_bytes_per_block), "SHARED"},
      {"Registers a thread", number(device.max_registers_per_thread), "REGISTERS"},
      {"Bytes of parameters", number(device.max_parameter_bytes)},
      {"Blocks an SM", number(device.max_blocks_per_multiprocessor)},
      {"Warps an SM", number(device.max_warps_per_multiprocessor)},
      {"Registers an SM", number(device.registers_per_multiprocessor)},
      {"Shared memory an SM", kib(device.shared_bytes_per_multiprocessor)},
      {},
      {"Issued a cycle", fmt::format("{} x {}", counted(units.issued_warps, "warp"), units.instructions_per_issue)},
      {"Lanes, f32", number(units.f32_lanes)},
      {"Lanes, integer", number(units.integer_lanes)},
      {"Lanes, f64", number(units.f64_lanes)},
      {"Lanes, load and store", number(units.load_store_lanes)},
      {"Lanes, special functions", number(units.special_function_lanes)},
      {"Tensor cores", number(units.tensor_cores)},
      {},
      {"Width of a bank", fmt::format("{} bits", 8 * caches.bank_bytes)},
      {"L1", kib(caches.l1_bytes) + (caches.l1_holds_shared ? ", less shared" : "")},
      {"Global loads in L1", caches.l1_caches_global ? "yes" : "no"},
      {"Read-only cache", kib(caches.read_only_bytes)},
      {"L2", kib(caches.l2_bytes)},
      {"L2, bytes a cycle", number(caches.l2_bytes_per_cycle)},
      {"Cycles an atomic, one address", number(atomics.cycles_for_one_address)},
      {"Atomics a cycle, distinct", number(atomics.distinct_per_cycle)},
      {},
      {"Work queues", number(host.work_queues), "QUEUES"},
      {"Concurrent grids", number(device.max_concurrent_grids)},
      {"Copy engines", number(host.copy_engines)},
      {"Link to the host", fmt::format("{:g} GB/s", host.link_gigabytes_per_second)},
      {"Shuffles", since(30)},
      {"Nested launches", since(35)},
      {"Asynchronous copies", since(80)},
      {"Clusters", since(90)},
  };
}

/// A row for each device.
Rows list_all() {
  Rows rows(1);
  for (const DeviceProfile& device : isa::device_profiles()) {
    rows.emplace_back();
    for (const Property& property : properties_of(device)) {
      if (property.heading.empty()) continue;
      if (rows.size() == 2) rows.front().emplace_back(property.heading);
      rows.back().push_back(property.value);
    }
    if (&device == &isa::default_device()) rows.back().front() += " (default)";
  }
  return rows;
}

/// A column for each device.
Rows compare(std::span<const std::string> names) {
  Rows rows;
  for (const Property& property : properties_of(isa::default_device())) rows.push_back({std::string(property.label)});
  for (const std::string& name : names) {
    auto row = rows.begin();
    for (const Property& property : properties_of(internal::device_named(name))) (row++)->push_back(property.value);
  }
  // A file that was printed from a device still has its name.
  const std::vector<std::string> heads = rows.front();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::count(heads, heads[i + 1]) > 1) rows.front()[i + 1] = names[i];
  }
  return rows;
}

Status devices(const Invocation& invocation) {
  const std::span<const std::string> names = invocation.operands();
  if (invocation.has("print")) {
    if (names.size() != 1) refuse("--print needs one device, as in 'warpemu devices --print k40'");
    console::print(internal::device_file_text(internal::DeviceDescription(internal::device_named(names.front()))));
  } else {
    console::print(in_columns(names.empty() ? list_all() : compare(names)));
  }
  return Status::success;
}

}  // namespace

Command devices_command() {
  return {
      .name = "devices",
      .summary = "List and compare the GPUs that --device can name",
      .usage = R"(Usage: warpemu devices [NAME|FILE.toml...]
       warpemu devices --print NAME

Lists the GPUs that warpemu can stand in for, or shows the limits, units and caches of some, side by
side. For a device of your own, print one as a file, edit that, and give it to --device.
)",
      .examples = R"(Examples:
  warpemu devices
  warpemu devices m2090 k40 h100
  warpemu devices --print k40 > mine.toml
  warpemu devices k40 mine.toml
)",
      .options = {{"print", "", "Print the device as a file to edit."}},
      .run = devices,
  };
}

}  // namespace warpemu::cli
