// Buffers and variables for the page, as tables and as images.
#pragma once

#include <optional>

#include "runtime/debugger/session.hpp"
#include "runtime/playground/json.hpp"

namespace warpemu::playground {

/// The symbols, and of the request's `symbol` a page of values from `first`, its pixels, and who last wrote `index`.
[[nodiscard]] Json describe_memory(debugger::Session& session, const Fields& request);

/// The memory of `index` in `symbol`, if there is such an element now.
[[nodiscard]] std::optional<debugger::Range> find_element(const debugger::Session& session, const Fields& element);

}  // namespace warpemu::playground
