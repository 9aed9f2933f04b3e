// Waiting for launches while a user looks on.
#pragma once

#include <functional>

#include <warpemu/device.hpp>

#include "runtime/cli/job/plan.hpp"

namespace warpemu::cli {

/// As `Device::synchronize`, once all of the plan is submitted. After a second, a terminal gets a progress line.
/// Interrupts the device as soon as `give_up` says so.
void watch(Device& device, Plan& plan, const std::function<bool()>& give_up);

}  // namespace warpemu::cli
