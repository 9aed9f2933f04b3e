// A device's profile as a TOML file: see docs/machine-model.md.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "isa/device.hpp"
#include "isa/hardware.hpp"

namespace warpemu::internal {

/// A profile that can be changed. It owns what `profile` only points to.
struct DeviceDescription {
  DeviceDescription() = default;
  explicit DeviceDescription(const isa::DeviceProfile& device)
      : profile(device), hardware(*device.hardware), name(device.name), product(device.product) {}

  isa::DeviceProfile profile{};
  isa::Hardware hardware{};
  std::string name;
  std::string product;
};

/// Throws `InputError`, with a suggestion, when there is none of that name.
[[nodiscard]] const isa::DeviceProfile& built_in_device(std::string_view name);

/// In MHz, from the lowest up. The present clock is among them.
[[nodiscard]] std::vector<unsigned> clock_levels(const DeviceDescription& device);

/// Throws `InputError`, which names the line, for a file that describes no device that warpemu could be.
[[nodiscard]] DeviceDescription read_device_file(const std::filesystem::path& path);

/// With every key, and what it means.
[[nodiscard]] std::string device_file_text(DeviceDescription device);

}  // namespace warpemu::internal
