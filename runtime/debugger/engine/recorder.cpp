#include "runtime/debugger/engine/recorder.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "emulator/lowering/announcements.hpp"
#include "runtime/debugger/engine/live.hpp"

namespace warpemu::debugger {
namespace {

using emulator::WarpEvent;
using emulator::WorkEvent;

/// The first pieces of work are never forgotten, so that an ordinary job keeps its whole tree.
constexpr std::uint64_t lasting_work = 10'000;

Wait wait_of(const emulator::Group& group) {
  switch (group.wait) {
    case emulator::Wait::none: return Wait::turn;
    case emulator::Wait::parked: return Wait::polling;
    case emulator::Wait::members: return Wait::members;
    case emulator::Wait::barrier: return Wait::barrier;
  }
  return Wait::turn;
}

/// Lanes that are in one place show as one group, even before the machine has merged them.
void add_group(WarpImage::Places& places, const GroupImage& group) {
  for (GroupImage& other : std::span(places.groups).first(places.count)) {
    if (other.call == group.call && other.instruction == group.instruction && other.wait == group.wait) {
      other.lanes |= group.lanes;
      return;
    }
  }
  places.groups[places.count++] = group;
}

void write_places(Journal& journal, WarpImage& image, const WarpImage::Places& places) {
  journal.write(&image.places, &places, offsetof(WarpImage::Places, groups) + places.count * sizeof(GroupImage));
}

/// Copies the row's `lanes`, and keeps the others.
void write_row(Journal& journal, std::span<std::byte> row, const std::byte* source, LaneMask lanes) {
  if (lanes == isa::all_lanes) return journal.write(row.data(), source, row.size());
  std::array<std::byte, sizeof(isa::Row)> fresh;
  std::ranges::copy(row, fresh.begin());
  if (row.size() == sizeof(LaneMask)) {
    for (std::size_t i = 0; i < row.size(); ++i)
      fresh[i] ^= (fresh[i] ^ source[i]) & static_cast<std::byte>(lanes >> (8 * i));
  } else {
    const std::size_t width = row.size() / warp_size;
    for (const unsigned lane : emulator::EachLane(lanes))
      std::memcpy(&fresh[lane * width], source + lane * width, width);
  }
  journal.write(row.data(), fresh.data(), row.size());
}

std::size_t bytes_used(const BlockImage& block) {
  // An empty deque has a block of its own.
  constexpr std::size_t overhead = 1024;
  std::size_t bytes = sizeof block + block.shared.bytes_used();
  for (const WarpImage& warp : block.warps) {
    bytes += sizeof warp + overhead + warp.local.bytes_used();
    for (const auto& [frame, call] : warp.calls) bytes += sizeof call + call.registers.size();
  }
  return bytes;
}

}  // namespace

Recorder::Recorder(Mirror& mirror, std::size_t history_bytes, std::function<void()> at_moment)
    : mirror_(mirror), history_bytes_(history_bytes), at_moment_(std::move(at_moment)) {}

bool Recorder::watches_step(const emulator::ir::Op& op) const { return is_followed(op); }

Recorder::LiveWarp* Recorder::find(const emulator::Warp& warp) {
  if (latest_ != nullptr && latest_->warp == &warp) return latest_;
  const auto found = warps_.find(&warp);
  return found != warps_.end() ? latest_ = &found->second : nullptr;
}

CallImage& Recorder::call_image(LiveWarp& warp, std::uint32_t frame) {
  const emulator::ir::Function& lowered = *warp.warp->frames[frame].routine->function;
  const isa::Function* function = lowered.source;
  const auto [entry, is_new] = mirror_.layouts.try_emplace(function, *function);
  RegisterLayout& layout = entry->second;
  if (is_new && lowered.local_bytes != 0) {
    const emulator::Executable& executable = *warp.launch->executable;
    layout.locals = emulator::find_local_variables(*executable.image, executable.kernel(), *function,
                                                   warp.launch->environment->device());
  }
  if (warp.calls.size() <= frame) warp.calls.resize(frame + 1);
  return *(warp.calls[frame] = &warp.image->calls.try_emplace({frame, function}, *warp.image, layout).first->second);
}

void Recorder::note_moved(LiveWarp& warp) {
  if (std::ranges::find(moved_, &warp) == moved_.end()) moved_.push_back(&warp);
}

void Recorder::take_places(LiveWarp& live, LaneMask running, const isa::Instruction* instruction) {
  const emulator::Warp& warp = *live.warp;
  std::array<const emulator::Group*, warp_size> room;
  const std::span groups = std::span(room).first(warp.groups.size());
  std::ranges::transform(warp.groups, groups.begin(), [](const emulator::Group& group) { return &group; });
  std::ranges::sort(groups, {}, [&](const emulator::Group* group) {
    return std::tuple(group->lanes != running, group->wait, ~warp.frames[group->frame].depth, group->frame, group->pc);
  });

  WarpImage::Places places;
  places.live = warp.live;
  if (groups.empty() && warp.live != 0) {
    add_group(places, {live.calls[0], instruction_at(*warp.frames[0].routine, 0), warp.live, 0, 0, Wait::turn});
  }
  for (const emulator::Group* group : groups) {
    const bool runs = group->lanes == running;
    const std::uint32_t barrier = group->wait == emulator::Wait::barrier ? barrier_of(*live.launch, warp, *group) : 0;
    add_group(places, {live.calls[group->frame],
                       runs ? instruction : instruction_at(*warp.frames[group->frame].routine, group->pc), group->lanes,
                       static_cast<std::uint16_t>(barrier), 0, runs ? Wait::none : wait_of(*group)});
  }
  if (places.count != 0 && places.groups[0].wait == Wait::turn) places.groups[0].wait = Wait::none;
  write_places(mirror_.journal, *live.image, places);
}

void Recorder::on_instruction(const WarpEvent& where) {
  if (is_stopped_) return;
  context_ = &where.context;
  take_writes();
  LiveWarp& live = *find(where.warp);
  for (LiveWarp* other : moved_) {
    if (other != &live) take_places(*other);
  }
  moved_.assign(1, &live);
  take_places(live, where.lanes, where.site.instruction);

  WarpImage& warp = *live.image;
  for (Moment* first : {&warp.first, &warp.block->first, &warp.block->grid->first}) *first = std::min(*first, coming());
  warp.moments.push_back(coming());
  CallImage* call = live.calls[group_with(where.warp, where.lanes).frame];
  mirror_.journal.add(Record{call, where.site.instruction, where.lanes,
                             passing_lanes(*where.op, where.context, where.lanes),
                             static_cast<std::uint32_t>(call->link.depth)});
  mirror_.shrink_to(history_bytes_);
  at_moment_();
}

void Recorder::on_step(const emulator::Step& step, emulator::Members members, const emulator::Context& context) {
  if (is_stopped_) return;
  const emulator::ir::Op& op = *step.op;
  const emulator::Member& member = members.front();
  if (emulator::announces_results(op)) return take_results(op, member, context);
  if (op.code != emulator::ir::Code::shuffle) return;
  const Site site{context.routine->function->source, op.origin};
  mirror_.journal.add(
      {.warp = find(*member.warp)->image, .site = site, .lanes = member.lanes, .space = isa::Space::reg},
      shuffle_sources(op, {context, *context.routine, member.frame}));
}

void Recorder::take_results(const emulator::ir::Op& op, const emulator::Member& member,
                            const emulator::Context& context) {
  LiveWarp& live = *find(*member.warp);
  note_moved(live);
  const LaneMask lanes = passing_lanes(op, context, member.lanes);
  if (lanes == 0) return;
  const std::uint32_t frame = group_with(*member.warp, lanes).frame;
  CallImage& call = *live.calls[frame];
  const std::vector<std::uint32_t>& offsets = call.layout->offsets;
  const emulator::Registers registers(context, *context.routine, member.frame);
  for (const emulator::ir::Value result : emulator::announced_results(op)) {
    const std::uint32_t index = result.index;
    const LaneMask written = call.written(index) | lanes;
    mirror_.journal.write(&call.registers[index * sizeof written], &written, sizeof written);
    write_row(mirror_.journal, std::span(call.registers).first(offsets[index + 1]).subspan(offsets[index]),
              registers.row<std::byte>(result), lanes);
  }
  mirror_.journal.add(Assignment{&call, &op, lanes});
  if (op.origin == nullptr && frame != 0) take_entry(live, frame, lanes);
}

/// A function's local variables start as zero, whatever an earlier call has left there.
void Recorder::take_entry(LiveWarp& live, std::uint32_t frame, LaneMask lanes) {
  const emulator::Frame& entered = live.warp->frames[frame];
  const std::array<std::uint32_t, warp_size>& tops = live.warp->stacks.tops;
  const std::uint32_t top = tops[emulator::first_lane(lanes)];
  std::uint64_t start = top - entered.routine->function->local_bytes;
  for (const unsigned lane : emulator::EachLane(lanes)) {
    const std::uint32_t bottom = entered.stack_tops_on_entry[lane];
    expect_local_write(live, lane, bottom, tops[lane] - bottom);
    if (tops[lane] != top) start = CallImage::no_frame;
  }
  mirror_.journal.write(&live.calls[frame]->link.frame, &start, sizeof start);
}

/// If this is a deadlock, the machine's warp will be gone before there is another instruction.
void Recorder::on_barrier_arrival(const WarpEvent& where, unsigned /*number*/, bool /*waits*/) {
  if (!is_stopped_) take_places(*find(where.warp));
}

void Recorder::on_barrier(const emulator::Launch& /*launch*/, const emulator::Block& block, unsigned /*number*/,
                          std::uint32_t warps) {
  if (is_stopped_) return;
  for (const unsigned index : emulator::EachLane(warps)) note_moved(*find(block.warps[index]));
}

void Recorder::on_call(const WarpEvent& where, std::uint32_t frame) {
  if (is_stopped_) return;
  // The callee may move the stacks.
  take_writes();
  LiveWarp& live = *find(where.warp);
  CallImage& call = call_image(live, frame);
  const emulator::Frame& opened = where.warp.frames[frame];
  const CallImage::Link link{live.calls[opened.caller], where.site.instruction, opened.depth};
  mirror_.journal.write(&call.link, &link, sizeof link);
  const std::vector<std::byte> nothing_written(call.layout->offsets.front());
  if (!nothing_written.empty())
    mirror_.journal.write(call.registers.data(), nothing_written.data(), nothing_written.size());
}

void Recorder::on_exit(const WarpEvent& where) {
  if (is_stopped_) return;
  take_writes();
  LiveWarp& live = *find(where.warp);
  note_moved(live);
  GroupImage exit = live.image->group_of(emulator::first_lane(where.lanes));
  exit.lanes = where.lanes;
  live.image->exits.push_back(exit);
  if (where.lanes == where.warp.live) write_places(mirror_.journal, *live.image, {});
}

void Recorder::on_block_start(const emulator::Launch& launch, const emulator::Block& block) {
  if (is_stopped_) return;
  const WarpId first{launch.facts.grid_id, block.facts.index};
  BlockImage& image = mirror_.blocks[Mirror::key_of(first)];
  image.grid = mirror_.work.at(first.grid);
  image.life.start = coming();
  image.shared_bytes =
      std::uint64_t{launch.executable->program.shared.dynamic_begin} + launch.facts.dynamic_shared_bytes;
  image.shared_origin = block.facts.shared_origin;
  const std::uint32_t floor = launch.executable->program.shared.floor;
  image.shared.update(floor, std::span(block.shared.data(), image.shared_bytes).subspan(floor), mirror_.journal);
  image.warps.resize(block.warps.size());
  for (const emulator::Warp& warp : block.warps) {
    WarpImage& warp_image = image.warps[warp.index];
    warp_image.id = {first.grid, first.block, warp.index};
    warp_image.block = &image;
    warp_image.lanes = warp.live;
    LiveWarp& live = warps_[&warp] = {&launch, &warp, &warp_image};
    call_image(live, 0);
    take_places(live);
  }
}

void Recorder::on_block_end(const emulator::Launch& /*launch*/, const emulator::Block& block) {
  if (is_stopped_) return;
  take_writes();
  BlockImage& image = *find(block.warps.front())->image->block;
  image.life.end = coming();
  mirror_.ended_blocks.emplace_back(coming(), Mirror::key_of(image.warps.front().id));
  mirror_.journal.charge(bytes_used(image));
  std::erase_if(moved_, [&](const LiveWarp* warp) { return warp->image->block == &image; });
  for (const emulator::Warp& warp : block.warps) warps_.erase(&warp);
  latest_ = nullptr;
}

void Recorder::on_work_submit(const WorkEvent& event) {
  if (is_stopped_) return;
  WorkImage& image = *(mirror_.work[event.id] = std::make_shared<WorkImage>());
  Work& work = image.work = {.id = event.id,
                             .parent = event.parent,
                             .stream = event.stream,
                             .name = names_.readable(event.name),
                             .submitted = coming()};
  if (event.parent != 0) {
    const std::deque<Moment>& moments = find(*context_->warp)->image->moments;
    if (!moments.empty()) work.request = mirror_.event_at(moments.back());
  }
  if (event.launch == nullptr) return;
  const emulator::Launch& launch = *event.launch;
  work.kernel = &launch.executable->kernel();
  work.grid = launch.facts.grid;
  work.block = launch.facts.block;
  image.executable = launch.executable;
  image.arguments = launch.arguments;
  image.windows = launch.facts.windows;
}

void Recorder::on_work_start(const WorkEvent& event) {
  if (is_stopped_) return;
  mirror_.work.at(event.id)->work.started = coming();
  if (expects_flips_ && event.parent == 0) take_flips();
}

void Recorder::on_work_end(const WorkEvent& event) {
  if (is_stopped_) return;
  take_writes();
  WorkImage& image = *mirror_.work.at(event.id);
  image.work.ended = coming();
  if (event.id <= lasting_work) return;
  mirror_.ended_work.emplace_back(coming(), event.id);
  mirror_.journal.charge(sizeof image + image.arguments.size());
}

/// The mirror stays as it was before the instruction that failed.
void Recorder::on_fault(const emulator::Fault& /*fault*/) { stop(); }

void Recorder::note_finding(std::string_view text) { mirror_.findings.push_back({coming(), std::string(text)}); }

void Recorder::note_output(std::string_view text) {
  if (is_stopped_) return;
  mirror_.transcript.add(coming(), text);
  mirror_.journal.charge(text.size());
}

}  // namespace warpemu::debugger
