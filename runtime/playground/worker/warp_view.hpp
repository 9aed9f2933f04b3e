// The focused warp for the page: its picture, its groups, its registers and its next instruction.
#pragma once

#include <string_view>
#include <vector>

#include "isa/device.hpp"
#include "runtime/debugger/session.hpp"
#include "runtime/debugger/statements.hpp"
#include "runtime/playground/json.hpp"

namespace warpemu::playground {

struct Scene {
  debugger::Session& session;
  const isa::DeviceProfile& device;
  const debugger::Statements& statements;
  const std::vector<debugger::Work>& work;
};

/// Null when no warp ever runs. It leaves out what `panel` does not show.
[[nodiscard]] Json describe_warp(const Scene& scene, std::string_view panel);

[[nodiscard]] Json describe_id(const debugger::WarpId& warp);

}  // namespace warpemu::playground
