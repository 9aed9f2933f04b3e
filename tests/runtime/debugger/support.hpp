// Jobs to debug, and all that a session shows as one text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "runtime/cli/job/launch_file.hpp"
#include "runtime/debugger/session.hpp"

namespace warpemu::debugger {

inline cli::Job sample(std::string_view name, std::uint64_t seed = 0) {
  cli::Job job = cli::read_launch_file(fmt::format(WARPEMU_SOURCE_DIR "/samples/{}/launch.toml", name), {}, {});
  job.options.schedule_seed = seed;
  return job;
}

/// The kernel `k` of the text, whose one argument is `out`: 64 words of zero.
inline cli::Job job_of(std::string ptx, std::uint32_t threads, std::uint32_t blocks = 1) {
  return {.ptx = {{"k.ptx"}},
          .texts = {{"k.ptx", std::move(ptx)}},
          .buffers = {{"out", cli::parse_array_spec("u32:64")}},
          .launches = {{.kernel = {"k"}, .shape = {.grid = {blocks}, .block = {threads}}, .arguments = {{"out"}}}}};
}

inline unsigned line_of(const Site& site) { return site.instruction != nullptr ? site.instruction->position.line : 0; }

inline unsigned break_at(Session& session, std::string_view location, std::string condition = {}) {
  return session.add_breakpoint({AtSites{find_sites(session.module(), location)}, std::move(condition)});
}

inline std::size_t hash_of(const void* bytes, std::size_t count) {
  return std::hash<std::string_view>()({static_cast<const char*>(bytes), count});
}

inline std::string describe(const Session& session, const WarpState& warp) {
  std::string text = fmt::format("warp {} {} {}: {:x}", warp.id.grid, warp.id.block[0], warp.id.warp, warp.live);
  for (const Group& group : warp.groups) {
    const auto lane = static_cast<unsigned>(std::countr_zero(group.lanes));
    text += fmt::format("\n  {:x} waits {}:", group.lanes, static_cast<int>(group.wait));
    for (const Site& site : session.backtrace(warp.id, lane)) text += fmt::format(" {}", line_of(site));
    for (const Register& reg : session.registers(warp.id, lane)) {
      text += fmt::format(" {}={:x}/{:x}", reg.name, hash_of(&reg.values, sizeof reg.values), reg.written);
    }
  }
  return text + "\n";
}

inline std::string describe(const Session& session) {
  const WarpId focus = *session.focus();
  std::string text = fmt::format("moment {}, focus {} {} {}, output {}\n", session.now(), focus.grid, focus.block[0],
                                 focus.warp, session.output());
  for (const WarpState& warp : session.warps()) text += describe(session, warp);
  for (const Symbol& symbol : session.symbols()) {
    const std::vector<std::byte> bytes = session.read(symbol.range);
    text += fmt::format("{}={:x}\n", symbol.name, hash_of(bytes.data(), bytes.size()));
  }
  return text;
}

}  // namespace warpemu::debugger
