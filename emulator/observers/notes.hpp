// What tools remember about a part of the machine, kept with that part.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace warpemu::emulator {

/// Each tool that takes notes has a page of its own.
enum class NotePage : std::uint8_t { races, memory, values, synchronisation, profile };

/// The machine never reads them, and they end with their block, allocation or task. A block's pass to the next block
/// that takes its place, of whatever kernel. Writing a page needs the same care as writing a vector.
class Notes {
 public:
  template <class T>
  [[nodiscard]] T* find(NotePage page) const {
    return index(page) < pages_.size() ? static_cast<T*>(pages_[index(page)].get()) : nullptr;
  }

  template <class T>
  [[nodiscard]] T& open(NotePage page) const {
    if (find<T>(page) == nullptr) write(page, std::make_shared<T>());
    return *find<T>(page);
  }

  void write(NotePage page, std::shared_ptr<void> note) const {
    if (index(page) >= pages_.size()) pages_.resize(index(page) + 1);
    pages_[index(page)] = std::move(note);
  }

 private:
  static constexpr std::size_t index(NotePage page) { return static_cast<std::size_t>(page); }

  mutable std::vector<std::shared_ptr<void>> pages_;
};

}  // namespace warpemu::emulator
