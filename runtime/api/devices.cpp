#include "runtime/api/devices.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <strings.h>

#include "runtime/api/device_file.hpp"
#include "runtime/api/messages.hpp"

namespace warpemu::internal {
namespace {

constexpr std::string_view file_extension = ".toml";
constexpr std::uint64_t mib = 1 << 20;

/// Modules and reports point to their device, so one copy of each distinct description stays.
const isa::DeviceProfile& keep(const DeviceDescription& description) {
  static std::mutex mutex;
  static auto& kept = *new std::map<std::string, DeviceDescription>();
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = kept.try_emplace(device_file_text(description), description);
  DeviceDescription& copy = entry->second;
  if (is_new) {
    copy.profile.name = copy.name;
    copy.profile.product = copy.product;
    copy.profile.hardware = &copy.hardware;
  }
  return copy.profile;
}

void set_multiprocessors(DeviceDescription& device, unsigned count) {
  if (count > device.profile.multiprocessors) {
    refuse("the {} has {}, so it cannot be left {}", device.name,
           counted(device.profile.multiprocessors, "multiprocessor"), count);
  }
  device.profile.multiprocessors = count;
}

void set_clock(DeviceDescription& device, unsigned mhz) {
  const std::vector<unsigned> levels = clock_levels(device);
  if (std::ranges::count(levels, mhz) == 0)
    refuse("the {} has no clock level of {} MHz, only {}", device.name, mhz, fmt::join(levels, ", "));
  device.profile.clock_mhz = mhz;
}

void set_ecc(DeviceDescription& device, bool is_on) {
  isa::Hardware::Memory& memory = device.hardware.memory;
  if (is_on && !memory.has_ecc) refuse("the {} has no ECC", device.name);
  memory.ecc_is_on = is_on;
  if (is_on) device.profile.memory_bytes = memory_bytes_with_ecc(device.profile);
}

}  // namespace

bool is_device_file(std::string_view name) {
  if (name.find('/') != std::string_view::npos) return true;
  return name.size() >= file_extension.size() &&
         ::strncasecmp(&name[name.size() - file_extension.size()], file_extension.data(), file_extension.size()) == 0;
}

std::uint64_t memory_bytes_with_ecc(const isa::DeviceProfile& device) {
  const double check_mib = static_cast<double>(device.memory_bytes) / mib * device.hardware->memory.ecc_percent / 100;
  return device.memory_bytes - static_cast<std::uint64_t>(check_mib) * mib;
}

const isa::DeviceProfile& device_named(std::string_view name) {
  return is_device_file(name) ? keep(read_device_file(name)) : built_in_device(name);
}

const isa::DeviceProfile& device_of(const Options& options) {
  const isa::DeviceProfile& named = device_named(options.device);
  const isa::Hardware::Memory& memory = named.hardware->memory;
  // Whoever flips bits chooses whether they are corrected, also on a card that ships with ECC on.
  const bool has_ecc = options.ecc || (memory.ecc_is_on && options.flips == 0);
  const bool keeps_memory = has_ecc == memory.ecc_is_on && (!has_ecc || memory.ecc_percent == 0);
  if (keeps_memory && options.multiprocessors == 0 && options.clock_mhz == 0) return named;
  DeviceDescription device(named);
  if (options.multiprocessors != 0) set_multiprocessors(device, options.multiprocessors);
  if (options.clock_mhz != 0) set_clock(device, options.clock_mhz);
  set_ecc(device, has_ecc);
  return keep(device);
}

}  // namespace warpemu::internal
