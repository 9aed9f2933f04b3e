#include "emulator/memory/backing.hpp"

#include <cstring>
#include <new>
#include <utility>

#include <sys/mman.h>

namespace warpemu::emulator {
namespace {

constexpr std::size_t least_mapped_bytes = std::size_t{128} << 10;
constexpr std::size_t least_huge_page_bytes = std::size_t{4} << 20;
constexpr std::align_val_t cache_line{64};

}  // namespace

Backing::Backing(std::size_t bytes) : size_(bytes) {
  if (bytes < least_mapped_bytes) {
    data_ = static_cast<std::byte*>(::operator new(bytes, cache_line));
    std::memset(data_, 0, bytes);
    return;
  }
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= least_huge_page_bytes) madvise(pages, bytes, MADV_HUGEPAGE);
  data_ = static_cast<std::byte*>(pages);
}

Backing::~Backing() {
  if (size_ < least_mapped_bytes) {
    ::operator delete(data_, cache_line);
  } else {
    munmap(data_, size_);
  }
}

void Backing::drop_pages() const {
  if (size_ >= least_mapped_bytes) madvise(data_, size_, MADV_DONTNEED);
}

void Backing::swap(Backing& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
}

}  // namespace warpemu::emulator
