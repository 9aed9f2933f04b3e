#include "emulator/memory/backing.hpp"

#include <cstring>
#include <memory>
#include <new>
#include <utility>

#include <sys/mman.h>

namespace warpemu::emulator {
namespace {

constexpr std::size_t least_mapped_bytes = std::size_t{128} << 10;
constexpr std::size_t least_huge_page_bytes = std::size_t{4} << 20;
constexpr std::align_val_t cache_line{64};

void* map_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= least_huge_page_bytes) madvise(pages, bytes, MADV_HUGEPAGE);
  return pages;
}

}  // namespace

Backing::Backing(std::size_t bytes) {
  if (bytes < least_mapped_bytes) {
    data_ = static_cast<std::byte*>(::operator new(bytes, cache_line));
    std::memset(data_, 0, bytes);
    return;
  }
  mapping_ = map_pages(bytes);
  mapped_bytes_ = bytes;
  data_ = static_cast<std::byte*>(mapping_);
}

Backing::Backing(std::size_t bytes, std::size_t alignment)
    : mapping_(map_pages(bytes + alignment)), mapped_bytes_(bytes + alignment) {
  void* start = mapping_;
  std::size_t room = mapped_bytes_;
  data_ = static_cast<std::byte*>(std::align(alignment, bytes, start, room));
}

Backing::~Backing() {
  if (mapping_ == nullptr) {
    ::operator delete(data_, cache_line);
  } else {
    munmap(mapping_, mapped_bytes_);
  }
}

void Backing::drop_pages() const {
  if (mapping_ != nullptr) madvise(mapping_, mapped_bytes_, MADV_DONTNEED);
}

void Backing::swap(Backing& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(mapping_, other.mapping_);
  std::swap(mapped_bytes_, other.mapped_bytes_);
}

}  // namespace warpemu::emulator
