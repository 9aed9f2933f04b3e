// From the mirror to what a session shows.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/debugger/engine/cursor.hpp"

namespace warpemu::debugger {

/// These two refuse what does not exist at the cursor's moment. `up` counts calls from the lane's own.
[[nodiscard]] const WarpImage& require_warp(const Cursor& cursor, const WarpId& id);
[[nodiscard]] const CallImage& require_call(const WarpImage& warp, unsigned lane, unsigned up);
[[noreturn]] void refuse_range(const Range& range);

[[nodiscard]] std::optional<Thread> culprit_of(const Cursor& cursor);
[[nodiscard]] WarpState state_of(const WarpImage& warp);
[[nodiscard]] std::vector<Site> backtrace_of(const WarpImage& warp, unsigned lane);
[[nodiscard]] std::vector<Register> registers_of(const Cursor& cursor, const CallImage& call);
/// Those of the job, and the warp's shared variables.
[[nodiscard]] std::vector<Symbol> symbols_of(const Cursor& cursor, const WarpImage& warp);
/// The same, with the kernel's parameters and the local variables that the call sees.
[[nodiscard]] std::vector<Symbol> symbols_of(const Cursor& cursor, const CallImage& call);

[[nodiscard]] std::vector<Event> history_of(const Mirror& mirror, const WarpImage& warp, Moment moment,
                                            std::size_t before, std::size_t after);
/// For an instruction that has run.
[[nodiscard]] Details details_of(const Journal& journal, Moment moment);
/// The latest time, up to `moment`, that a warp came to an instruction. It has no lanes if that is forgotten.
[[nodiscard]] Event latest_visit(const Mirror& mirror, const WarpImage& warp, const Site& site, Moment moment);

}  // namespace warpemu::debugger
