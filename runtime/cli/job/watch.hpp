// Waiting for a launch while a user looks on.
#pragma once

#include <functional>
#include <string_view>

#include <warpemu/device.hpp>

namespace warpemu::cli {

/// As `Device::synchronize`. After a second, a terminal gets a progress line that starts with `label`.
/// Interrupts the device as soon as `give_up` says so.
void watch_launch(Device& device, std::string_view label, const std::function<bool()>& give_up);

}  // namespace warpemu::cli
