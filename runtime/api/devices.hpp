// From what a user names to a device's profile. Every profile that these return lives for ever.
#pragma once

#include <cstdint>
#include <string_view>

#include <warpemu/options.hpp>

#include "isa/device.hpp"

namespace warpemu::internal {

/// Whether it ends in `.toml` or has a `/`.
[[nodiscard]] bool is_device_file(std::string_view name);

/// A built-in device, or the one in a file. Throws `InputError`, with a suggestion, when there is none.
[[nodiscard]] const isa::DeviceProfile& device_named(std::string_view name);

/// Of a device as it is named, before `device_of` has taken the share of ECC.
[[nodiscard]] std::uint64_t memory_bytes_with_ecc(const isa::DeviceProfile& device);

/// The named one with the multiprocessors, the clock and the ECC that are asked for. Its `memory_bytes` are what ECC
/// leaves. Throws `InputError` for what the device cannot do.
[[nodiscard]] const isa::DeviceProfile& device_of(const Options& options);

}  // namespace warpemu::internal
