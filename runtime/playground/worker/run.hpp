// A debugging session as the page drives it.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "isa/device.hpp"
#include "runtime/debugger/session.hpp"
#include "runtime/debugger/statements.hpp"
#include "runtime/playground/json.hpp"

namespace warpemu::playground {

class Run {
 public:
  Run(const Fields& setup, std::function<bool()> should_stop);

  /// Moves as `how` says, and describes where that is: the picture, and what the request's `panel` shows.
  /// page/protocol.d.ts has the shapes of both.
  [[nodiscard]] Json move(const Fields& request);

 private:
  debugger::Stop go(const Fields& request);
  /// At a watchpoint, the line that writes, or 0 for a copy.
  [[nodiscard]] Json describe_writer(const debugger::Stop& stop) const;
  debugger::Stop visit(const debugger::WarpId& warp);
  void set_breakpoints(const Fields& request);
  void look_ahead();
  const std::vector<debugger::Work>& known_work();

  const isa::DeviceProfile& device_;
  debugger::Statements statements_;
  debugger::Session session_;
  /// The list can be long, and changes only with the span of moments that the session remembers.
  std::vector<debugger::Work> work_;
  std::optional<std::pair<debugger::Moment, debugger::Moment>> span_of_work_;
};

}  // namespace warpemu::playground
