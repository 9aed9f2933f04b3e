// The allocation table: from a device address to the host memory behind it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "emulator/memory/backing.hpp"
#include "emulator/observers/notes.hpp"

namespace warpemu::emulator {

class Observer;

struct Allocation {
  enum class Kind : std::uint8_t {
    buffer,
    variable,
    constants,
    heap,
    /// Pinned or managed: it has one address for the host and for kernels.
    host,
    /// The same, but the program's own memory.
    registered,
  };

  std::uint64_t address = 0;
  /// The bytes that a kernel may touch: `size`, or more under granule bounds.
  std::uint64_t reach = 0;
  std::byte* host = nullptr;
  std::uint64_t size = 0;
  Kind kind = Kind::buffer;
  std::string name;
  Backing backing;
  Notes notes;
  /// Its address was given, so a neighbour may lie on its first or last page.
  bool shares_pages = false;

  [[nodiscard]] bool is_writable() const { return kind != Kind::constants; }
};

/// Any thread may allocate and release while kernels look addresses up.
///
/// Every device allocation has 64 KiB pages of address space to itself, with a wide gap after it, and addresses are not
/// used again until all have been. So one look-up finds an address's only possible owner, and a stray or stale pointer
/// finds none. Only registered and placed ranges can share a page.
class GlobalMemory {
 public:
  /// A thread that uses allocations which others may release. What it has found stays intact until its next `renew`.
  class Reader {
   public:
    explicit Reader(GlobalMemory& memory);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

    void renew() { since_ = memory_.releases_.load(); }
    /// Says that it uses nothing until the next `renew`.
    void rest();

   private:
    friend GlobalMemory;
    static constexpr std::uint64_t resting = ~std::uint64_t{0};

    GlobalMemory& memory_;
    std::atomic<std::uint64_t> since_ = resting;
  };

  GlobalMemory(std::uint64_t capacity, bool granule_bounds, Observer* observer = nullptr);

  /// Zeroed. Throws `std::bad_alloc` when the device or the host is full.
  const Allocation& allocate(std::uint64_t bytes, Allocation::Kind kind, std::string name);

  /// The same at an address that was recorded elsewhere. Returns null if something else is there, or could never be.
  const Allocation* place(std::uint64_t address, std::uint64_t bytes, Allocation::Kind kind, std::string name);

  /// Lets kernels reach the program's own memory. Returns null if the range overlaps an allocation.
  const Allocation* register_range(std::byte* host, std::uint64_t bytes, std::string name);

  /// Releases the allocation that starts at `address`, and says whether there was one.
  bool release(std::uint64_t address);

  /// An allocation on the page of `address`, or null. The caller checks the bounds.
  [[nodiscard]] const Allocation* find(std::uint64_t address) const {
    Page* pages = std::atomic_ref(root_[(address >> leaf_shift) % root_entries]).load(std::memory_order_acquire);
    if (pages == nullptr) return nullptr;
    return std::atomic_ref(pages[(address >> page_shift) % leaf_entries]).load(std::memory_order_acquire);
  }

  /// The only allocation that can hold `address`, or null. The caller checks the bounds.
  [[nodiscard]] const Allocation* find_owner(std::uint64_t address) const;
  /// The host memory behind a range, or null unless one allocation holds it all.
  [[nodiscard]] std::byte* host_address(std::uint64_t address, std::uint64_t bytes) const;

  /// Says where a bad access lies: "at offset 40 of buffer 'y' (32 bytes), 8 bytes past its end".
  [[nodiscard]] std::string describe(std::uint64_t address, std::uint64_t bytes) const;

  [[nodiscard]] std::uint64_t bytes_in_use() const;
  /// Whether the host has ever had memory in common with kernels.
  [[nodiscard]] bool is_shared_with_host() const { return is_shared_with_host_; }

 private:
  using Page = const Allocation*;

  struct Leaf {
    Backing pages;
    std::uint64_t pages_in_use = 0;
  };

  /// What is remembered of an allocation for reports.
  struct Record {
    std::uint64_t address;
    std::uint64_t size;
    std::string title;
    bool freed;
  };

  static constexpr std::uint64_t address_end = std::uint64_t{1} << 47;
  static constexpr unsigned page_shift = 16;
  static constexpr unsigned leaf_shift = 32;
  static constexpr std::uint64_t leaf_entries = std::uint64_t{1} << (leaf_shift - page_shift);
  static constexpr std::uint64_t root_entries = address_end >> leaf_shift;

  static Record record_of(const Allocation& allocation, bool freed);
  std::uint64_t claim_addresses(std::uint64_t span);
  const Allocation& insert(std::unique_ptr<Allocation> allocation);
  [[nodiscard]] const Allocation* overlapping(std::uint64_t address, std::uint64_t bytes) const;
  void set_pages(const Allocation& allocation, Page owner);
  void free_what_no_reader_holds();

  Backing root_backing_;
  Page** root_;
  std::uint64_t capacity_;
  bool granule_bounds_;
  Observer* observer_;
  std::atomic<bool> is_shared_with_host_ = false;
  std::atomic<std::uint64_t> releases_ = 0;

  mutable std::mutex mutex_;
  std::map<std::uint64_t, Leaf> leaves_;
  std::map<std::uint64_t, std::unique_ptr<Allocation>> live_;
  std::deque<Record> recently_freed_;
  std::vector<const Reader*> readers_;
  /// The latest releases, which a reader may still hold.
  std::deque<std::unique_ptr<Allocation>> released_;
  std::uint64_t next_address_;
  std::uint64_t bytes_in_use_ = 0;
};

/// "at offset 40 of TITLE (32 bytes), 8 bytes past its end", for an access of `bytes` at `offset`.
[[nodiscard]] std::string describe_offset(std::int64_t offset, std::uint64_t bytes, const std::string& title,
                                          std::uint64_t size);

}  // namespace warpemu::emulator
