#include "runtime/debugger/engine/inspection.hpp"

#include <algorithm>
#include <bit>

#include "emulator/interpreter/executable.hpp"
#include "emulator/lowering/announcements.hpp"

namespace warpemu::debugger {
namespace {

using internal::counted;
using internal::refuse;

const GroupImage& require_group(const WarpImage& warp, unsigned lane) {
  if (lane >= warp_size || (warp.lanes >> lane & 1) == 0) {
    refuse("there is no lane {}: the warp has {}", lane,
           counted(static_cast<unsigned>(std::popcount(warp.lanes)), "lane"));
  }
  return warp.group_of(lane);
}

Symbol symbol_in(const Cursor& cursor, const WarpImage& warp, const isa::Variable& variable, std::uint64_t address) {
  Symbol symbol = symbol_of(cursor.recipe(), variable, variable.space, address);
  symbol.range.warp = warp.id;
  return symbol;
}

}  // namespace

const WarpImage& require_warp(const Cursor& cursor, const WarpId& id) {
  if (const WarpImage* warp = cursor.mirror().find(id, cursor.now())) return *warp;
  const auto work = cursor.mirror().work.find(id.grid);
  if (work == cursor.mirror().work.end() || work->second->work.kernel == nullptr)
    refuse("there is no grid {}", id.grid);
  const Work& grid = work->second->work;
  const auto [x, y, z] = id.block;
  if (x >= grid.grid[0] || y >= grid.grid[1] || z >= grid.grid[2]) {
    refuse("there is no block {}: the grid's size is {}", emulator::label_point(id.block),
           emulator::label_extent(grid.grid));
  }
  const std::uint32_t warps = (grid.block[0] * grid.block[1] * grid.block[2] + warp_size - 1) / warp_size;
  if (id.warp >= warps) refuse("there is no warp {}: a block has {}", id.warp, counted(warps, "warp"));
  refuse("block {} has not started yet{}", emulator::label_point(id.block),
         cursor.journal().first() != 0 ? ", or ended long ago" : "");
}

const CallImage& require_call(const WarpImage& warp, unsigned lane, unsigned up) {
  const CallImage* call = require_group(warp, lane).call;
  if (up > call->link.depth) refuse("lane {} is only {} deep", lane, counted(call->link.depth, "call"));
  for (; up > 0 && call->link.caller != nullptr; --up) call = call->link.caller;
  return *call;
}

void refuse_range(const Range& range) {
  refuse("no {} buffer or variable holds all of the {} at {:#x}", isa::name_of(range.space),
         counted(range.bytes, "byte"), range.address);
}

/// A fault does not name its grid. That is the one that ran last, except in a deadlock of several.
std::optional<Thread> culprit_of(const Cursor& cursor) {
  const std::optional<KernelFault>& fault = cursor.run().fault();
  if (!fault || cursor.journal().end() == 0) return std::nullopt;
  const Dim3 block = fault->fault().block;
  const Dim3 thread = fault->fault().thread;
  std::vector<const BlockImage*> suspects = {cursor.journal().record(cursor.journal().end() - 1).call->warp->block};
  for (const auto& [key, image] : cursor.mirror().blocks) {
    if (image.life.end == never) suspects.push_back(&image);
  }
  for (const BlockImage* suspect : suspects) {
    const Work& grid = suspect->grid->work;
    if (grid.kernel->name != fault->fault().kernel ||
        suspect->warps[0].id.block != isa::Extent{block.x, block.y, block.z})
      continue;
    const std::uint32_t index = (thread.z * grid.block[1] + thread.y) * grid.block[0] + thread.x;
    if (index / warp_size < suspect->warps.size())
      return Thread{suspect->warps[index / warp_size].id, index % warp_size};
  }
  return std::nullopt;
}

WarpState state_of(const WarpImage& warp) {
  WarpState state{warp.id, warp.lanes, warp.places.live};
  for (const GroupImage& group : warp.groups()) {
    state.groups.push_back({group.lanes,
                            {&group.call->function(), group.instruction},
                            static_cast<std::uint32_t>(group.call->link.depth),
                            group.wait,
                            group.barrier});
  }
  return state;
}

std::vector<Site> backtrace_of(const WarpImage& warp, unsigned lane) {
  const GroupImage& group = require_group(warp, lane);
  std::vector<Site> sites = {{&group.call->function(), group.instruction}};
  // The calls of a lane that has exited may have been used again since, so they are not trusted to end.
  const CallImage* call = group.call;
  for (; call->link.caller != nullptr && sites.size() <= group.call->link.depth; call = call->link.caller) {
    sites.push_back({&call->link.caller->function(), call->link.call});
  }
  return sites;
}

std::vector<Register> registers_of(const Cursor& cursor, const CallImage& call) {
  std::vector<Register> registers;
  for (const isa::Register& declared : call.function().registers) {
    registers.push_back(call.contents(static_cast<std::uint32_t>(registers.size())));
    registers.back().name = declared.name;
  }
  const std::deque<Moment>& moments = call.warp->moments;
  const auto next = std::ranges::lower_bound(moments, cursor.now());
  if (next == moments.begin()) return registers;
  // Results can come late, as those of a barrier do.
  for (Moment moment = next[-1]; moment < std::min(cursor.now(), call.warp->block->life.end); ++moment) {
    for (const Assignment& assignment : cursor.journal().assignments(moment)) {
      if (assignment.call != &call) continue;
      for (const emulator::ir::Value result : emulator::announced_results(*assignment.op)) {
        if (result.index < registers.size()) registers[result.index].changed |= assignment.lanes;
      }
    }
  }
  return registers;
}

std::vector<Symbol> symbols_of(const Cursor& cursor, const WarpImage& warp) {
  std::vector<Symbol> symbols = cursor.run().symbols();
  for (const auto& [variable, address] : warp.block->grid->executable->program.variables) {
    if (variable->space != isa::Space::shared) continue;
    Symbol& symbol = symbols.emplace_back(symbol_in(cursor, warp, *variable, address));
    if (variable->size != 0) continue;
    symbol.shape = {(warp.block->shared_bytes - address) / isa::bytes_of(symbol.type)};
    symbol.range.bytes = symbol.shape[0] * isa::bytes_of(symbol.type);
  }
  return symbols;
}

std::vector<Symbol> symbols_of(const Cursor& cursor, const CallImage& call) {
  const WarpImage& warp = *call.warp;
  std::vector<Symbol> symbols = symbols_of(cursor, warp);
  for (const auto& [variable, address] : warp.block->grid->executable->program.variables) {
    if (variable->space != isa::Space::shared) symbols.push_back(symbol_in(cursor, warp, *variable, address));
  }
  if (call.link.frame == CallImage::no_frame) return symbols;
  for (const auto& [variable, offset] : call.layout->locals) {
    symbols.push_back(symbol_in(cursor, warp, *variable, call.link.frame + offset));
  }
  return symbols;
}

std::vector<Event> history_of(const Mirror& mirror, const WarpImage& warp, Moment moment, std::size_t before,
                              std::size_t after) {
  const std::deque<Moment>& moments = warp.moments;
  const auto middle = static_cast<std::size_t>(std::ranges::lower_bound(moments, moment) - moments.begin());
  const std::size_t end = middle + std::min(after, moments.size() - middle);
  std::vector<Event> events;
  for (std::size_t i = middle - std::min(before, middle); i < end; ++i) events.push_back(mirror.event_at(moments[i]));
  return events;
}

Details details_of(const Journal& journal, Moment moment) {
  const Record& record = journal.record(moment);
  Details details;
  for (const Touch& touch : journal.touches(moment)) {
    if (touch.warp != record.call->warp) continue;
    Access access{touch.kind, touch.space, touch.lanes, static_cast<std::uint32_t>(touch.bytes)};
    for (const unsigned lane : emulator::EachLane(touch.lanes))
      access.addresses[lane] = journal.address(moment, touch, lane);
    if (touch.space == isa::Space::reg) {
      std::ranges::copy(access.addresses, details.shuffle_sources.emplace().begin());
    } else if (touch.space != isa::Space::param) {
      details.accesses.push_back(access);
    }
  }
  return details;
}

Event latest_visit(const Mirror& mirror, const WarpImage& warp, const Site& site, Moment moment) {
  for (auto next = std::ranges::upper_bound(warp.moments, moment); next != warp.moments.begin(); --next) {
    // What a function does on entry counts as the call's doing.
    if (site.instruction == nullptr || mirror.journal.record(next[-1]).instruction == site.instruction) {
      return mirror.event_at(next[-1]);
    }
  }
  return {.moment = moment, .warp = warp.id, .site = site};
}

}  // namespace warpemu::debugger
