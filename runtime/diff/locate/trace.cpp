#include "runtime/diff/locate/trace.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

namespace warpemu::diff {
namespace {

bool precedes(const Record& one, const Record& other) { return one.content() < other.content(); }

void put_in_order(std::vector<Record>& log) {
  // Where there is no clock, a thread's own records still lie in order.
  for (std::size_t i = 0; i < log.size(); ++i) log[i].time = log[i].time != 0 ? log[i].time : i;
  log.front() = {};
  std::erase_if(log, [](const Record& record) { return record.step == 0; });
  // Of equal records, as from repeated calls, the later ones are then left over.
  std::ranges::sort(log, {}, [](const Record& record) { return std::pair(record.content(), record.time); });
}

std::vector<Record> only_in(const std::vector<Record>& one, const std::vector<Record>& other) {
  std::vector<Record> rest;
  std::ranges::set_difference(one, other, std::back_inserter(rest), precedes);
  return rest;
}

}  // namespace

CellChoice choose_cells(std::span<const Digest> ours, std::span<const Digest> theirs, std::size_t most_records) {
  std::vector<std::size_t> different;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (ours[i].sum != theirs[i].sum || ours[i].count != theirs[i].count) different.push_back(i);
  }
  std::ranges::stable_sort(different, std::greater{}, [&](std::size_t cell) { return ours[cell].earliness; });
  CellChoice choice;
  for (const std::size_t cell : different) {
    const std::size_t records = std::max(ours[cell].count, theirs[cell].count);
    if (records <= most_records) {
      most_records -= records;
      choice.cells.push_back(cell);
    }
  }
  choice.is_whole = choice.cells.size() == different.size();
  return choice;
}

LogLayout lay_out_log(std::span<const Digest> digests, std::span<const std::size_t> cells, std::uint32_t extra) {
  LogLayout layout{std::vector<Cursor>(digests.size()), 1};
  for (const std::size_t cell : cells) {
    const std::uint32_t end = layout.records + (digests[cell].count * (1 + extra)) + extra;
    layout.cursors[cell] = {.next = std::exchange(layout.records, end), .end = end};
  }
  return layout;
}

Parting find_parting(std::vector<Record> ours, std::vector<Record> theirs) {
  put_in_order(ours);
  put_in_order(theirs);
  const std::vector<Record> only_ours = only_in(ours, theirs);
  std::vector<Record> only_theirs = only_in(theirs, ours);
  Parting parting;
  if (!only_ours.empty()) {
    parting.ours = std::ranges::min(only_ours, {}, &Record::time);
    std::erase_if(only_theirs, [&](const Record& record) {
      return record.key != parting.ours->key || record.step != parting.ours->step;
    });
  }
  if (only_theirs.empty()) return parting;
  parting.theirs = std::ranges::min(only_theirs, {}, [&](const Record& record) {
    return std::tuple(parting.ours && record.probe != parting.ours->probe, record.step, record.time);
  });
  return parting;
}

}  // namespace warpemu::diff
