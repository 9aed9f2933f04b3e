#include "runtime/debugger/engine/memory_image.hpp"

#include <algorithm>

#include "runtime/debugger/engine/journal.hpp"

namespace warpemu::debugger {
namespace {

bool is_zero(std::span<const std::byte> bytes) {
  return std::ranges::all_of(bytes, [](std::byte byte) { return byte == std::byte{}; });
}

}  // namespace

std::span<const std::byte> MemoryImage::machine_page(std::uint64_t number) const {
  const std::span rest = machine_.subspan(std::min(number * page_bytes, machine_.size()));
  return rest.first(std::min(page_bytes, rest.size()));
}

void MemoryImage::preserve(std::uint64_t offset, std::uint64_t bytes) {
  for (std::uint64_t number = offset / page_bytes; number * page_bytes < offset + bytes; ++number) {
    if (const auto [page, is_new] = pages_.try_emplace(number); is_new) {
      std::ranges::copy(machine_page(number), page->second.begin());
    }
  }
}

void MemoryImage::preserve_all() {
  for (std::uint64_t number = 0; number * page_bytes < machine_.size(); ++number) {
    if (!is_zero(machine_page(number))) preserve(number * page_bytes, 1);
  }
  machine_ = {};
}

void MemoryImage::update(std::uint64_t offset, std::span<const std::byte> fresh, Journal& journal) {
  while (!fresh.empty()) {
    const std::span piece = fresh.first(std::min(fresh.size(), page_bytes - offset % page_bytes));
    auto page = pages_.find(offset / page_bytes);
    if (page == pages_.end() && !is_zero(piece)) page = pages_.try_emplace(offset / page_bytes).first;
    if (page != pages_.end()) journal.write(&page->second[offset % page_bytes], piece.data(), piece.size());
    offset += piece.size();
    fresh = fresh.subspan(piece.size());
  }
}

void MemoryImage::update_all(Journal& journal) {
  preserve(0, machine_.size());
  update(0, machine_, journal);
}

void MemoryImage::read(std::uint64_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const std::span piece = into.first(std::min(into.size(), page_bytes - offset % page_bytes));
    const auto page = pages_.find(offset / page_bytes);
    std::span<const std::byte> source = page != pages_.end() ? page->second : machine_page(offset / page_bytes);
    source = source.subspan(std::min(offset % page_bytes, source.size()));
    std::ranges::fill(piece, std::byte{});
    std::copy_n(source.begin(), std::min(piece.size(), source.size()), piece.begin());
    offset += piece.size();
    into = into.subspan(piece.size());
  }
}

}  // namespace warpemu::debugger
