// Seeded choices that are the same with every standard library, which its distributions are not.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace warpemu::diff {

/// The order in which a call's arguments are evaluated is open, so no call may take two of its results.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  [[nodiscard]] std::uint64_t bits() { return engine_(); }
  [[nodiscard]] unsigned below(std::size_t limit) { return static_cast<unsigned>(engine_() % limit); }
  [[nodiscard]] bool one_in(unsigned odds) { return below(odds) == 0; }

  template <class Items>
  [[nodiscard]] const auto& among(const Items& items) {
    return std::data(items)[below(std::size(items))];
  }
  template <class Item>
  [[nodiscard]] Item one_of(std::initializer_list<Item> items) {
    return among(items);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace warpemu::diff
