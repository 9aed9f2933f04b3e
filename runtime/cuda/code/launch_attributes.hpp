// The attributes of a launch, a stream or a kernel's node. Most are hints, which are checked and only kept.
#pragma once

#include <cstdint>
#include <map>

#include "runtime/cuda/api/launches.hpp"

namespace warpemu::cuda {

/// What a program names when it gets or sets an attribute. Each has only some of them.
enum class Holder : std::uint8_t { stream = 1, node = 2, launch = 4 };

class LaunchAttributes {
 public:
  [[nodiscard]] LaunchAttributeValue get(LaunchAttributeId id) const;
  [[nodiscard]] LaunchAttributeValue get(LaunchAttributeId id, Holder holder) const;
  void set(LaunchAttributeId id, LaunchAttributeValue value, Holder holder);
  /// Takes the priority of a stream, unless it has its own.
  void inherit_priority(const LaunchAttributes& stream);

  [[nodiscard]] bool is_empty() const { return values_.empty(); }

 private:
  std::map<LaunchAttributeId, LaunchAttributeValue> values_;
};

}  // namespace warpemu::cuda
