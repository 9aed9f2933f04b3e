#include "runtime/debugger/engine/mirror.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/lanes.hpp"
#include "emulator/memory/address_map.hpp"
#include "runtime/debugger/shown_types.hpp"

namespace warpemu::debugger {
namespace {

constexpr std::uint64_t old_output_bytes = 1 << 20;

std::uint32_t row_bytes(isa::Type type) {
  if (type == isa::Type::pred) return sizeof(LaneMask);
  return warp_size * (isa::bits_of(type) > 32 ? sizeof(std::uint64_t) : sizeof(std::uint32_t));
}

bool lies_within(std::uint64_t offset, std::uint64_t bytes, std::uint64_t size) {
  return offset <= size && bytes <= size - offset;
}

template <class Map, class Key>
void forget_ended(Map& map, std::deque<std::pair<Moment, Key>>& ended, Moment moment) {
  for (; !ended.empty() && ended.front().first <= moment; ended.pop_front()) map.erase(ended.front().second);
}

}  // namespace

RegisterLayout::RegisterLayout(const isa::Function& of) : function(&of), types(shown_types(of)) {
  for (std::uint32_t index = 0; index < of.registers.size(); ++index) {
    if (of.registers[index].type == isa::Type::b128) wide.push_back(index);
    by_name.emplace(of.registers[index].name, index);
  }
  offsets.push_back(static_cast<std::uint32_t>((of.registers.size() + wide.size()) * sizeof(LaneMask)));
  for (const isa::Register& reg : of.registers) offsets.push_back(offsets.back() + row_bytes(reg.type));
  for (std::size_t i = 0; i < wide.size(); ++i) offsets.push_back(offsets.back() + row_bytes(isa::Type::b128));
}

LaneMask CallImage::written(std::uint32_t index) const {
  LaneMask lanes = 0;
  std::memcpy(&lanes, &registers[index * sizeof lanes], sizeof lanes);
  return lanes;
}

isa::Row CallImage::values(std::uint32_t index) const {
  const std::vector<isa::Register>& own = function().registers;
  const isa::Type type = index < own.size() ? own[index].type : isa::Type::b128;
  const std::byte* row = &registers[layout->offsets[index]];
  isa::Row values{};
  for (const unsigned lane : emulator::EachLane(written(index))) {
    if (type == isa::Type::pred) {
      values[lane] = std::to_integer<unsigned>(row[lane / 8]) >> (lane % 8) & 1;
    } else {
      const std::uint32_t stride = row_bytes(type) / warp_size;
      std::memcpy(&values[lane], row + std::size_t{lane} * stride, std::min(stride, isa::bytes_of(type)));
    }
  }
  return values;
}

Register CallImage::contents(std::uint32_t index) const {
  Register contents{.type = layout->types[index], .values = values(index), .written = written(index)};
  if (const auto wide = std::ranges::find(layout->wide, index); wide != layout->wide.end()) {
    contents.upper = values(static_cast<std::uint32_t>(std::ssize(layout->types) + (wide - layout->wide.begin())));
  }
  return contents;
}

const GroupImage& WarpImage::group_of(unsigned lane) const {
  const auto has_lane = [&](const GroupImage& group) { return (group.lanes >> lane & 1) != 0; };
  const std::span live = groups();
  const auto group = std::ranges::find_if(live, has_lane);
  return group != live.end() ? *group : *std::ranges::find_if(exits, has_lane);
}

void Transcript::add(Moment moment, std::string_view text) {
  text_ += text;
  if (lengths_.back().first != moment) lengths_.emplace_back(moment, 0);
  lengths_.back().second = forgotten_bytes_ + text_.size();
}

void Transcript::forget_before(Moment moment) {
  while (lengths_.size() > 1 && lengths_[1].first <= moment) lengths_.pop_front();
  // Cutting the front moves all the rest, so it waits until that is worth it.
  const std::uint64_t old = lengths_.front().second - forgotten_bytes_;
  if (old < old_output_bytes + text_.size() / 2) return;
  text_.erase(0, old - old_output_bytes);
  forgotten_bytes_ += old - old_output_bytes;
}

std::uint64_t Transcript::length_at(Moment moment) const {
  return std::prev(std::ranges::upper_bound(lengths_, moment, {}, &std::pair<Moment, std::uint64_t>::first))->second;
}

std::string Transcript::text_at(Moment moment, std::uint64_t first) const {
  const std::uint64_t end = length_at(moment);
  first = std::clamp(first, forgotten_bytes_, end);
  return text_.substr(first - forgotten_bytes_, end - first);
}

const WarpImage* Mirror::find(const WarpId& id, Moment moment) const {
  const auto block = blocks.find(key_of(id));
  if (block == blocks.end() || block->second.life.start > moment || id.warp >= block->second.warps.size())
    return nullptr;
  return &block->second.warps[id.warp];
}

bool Mirror::read(const Range& range, Moment moment, std::span<std::byte> into) const {
  const auto from = [&](const MemoryImage& memory, std::uint64_t offset, std::uint64_t size, std::uint64_t base = 0) {
    if (!lies_within(offset, range.bytes, size)) return false;
    memory.read(base + offset, into);
    return true;
  };
  if (range.space == isa::Space::global) {
    const auto above = allocations.upper_bound(range.address);
    if (above == allocations.begin()) return false;
    const auto& [start, allocation] = *std::prev(above);
    return allocation.life.holds(moment) && from(allocation.memory, range.address - start, allocation.bytes);
  }
  const WarpImage* warp = find(range.warp, moment);
  if (warp == nullptr) return false;
  const BlockImage& block = *warp->block;
  switch (range.space) {
    case isa::Space::shared: return from(block.shared, range.address, block.shared_bytes);
    case isa::Space::local:
      return range.lane < warp_size &&
             from(warp->local, range.address, emulator::max_stack_bytes, range.lane * WarpImage::lane_bytes);
    case isa::Space::param:
      return from(MemoryImage(block.grid->arguments), range.address - emulator::kernel_parameters_begin,
                  block.grid->arguments.size());
    default: return false;
  }
}

Event Mirror::event_at(Moment moment) const {
  const Record& record = journal.record(moment);
  return {moment,       record.call->warp->id, {&record.call->function(), record.instruction},
          record.lanes, record.passing,        record.depth};
}

void Mirror::shrink_to(std::size_t bytes) {
  while (journal.exceeds(bytes)) {
    for (Moment moment = journal.first(); moment < journal.first() + Journal::length; ++moment) {
      journal.record(moment).call->warp->moments.pop_front();
    }
    journal.forget_oldest();
    forget_ended(work, ended_work, journal.first());
    forget_ended(blocks, ended_blocks, journal.first());
    forget_ended(allocations, ended_allocations, journal.first());
    transcript.forget_before(journal.first());
  }
}

}  // namespace warpemu::debugger
