// A point in the driver's work that the recorder can wait for, but not for ever.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "runtime/cuda/api/types.hpp"

namespace warpemu::cuda::recorder {

/// A failure to set one shows as its status.
class Marker {
 public:
  using Patience = std::optional<std::chrono::milliseconds>;

  [[nodiscard]] static Marker in(StreamHandle stream);
  /// After all the work of the current context. That would spoil any capture of a graph in it.
  [[nodiscard]] static Marker in_context();

  /// `not_ready` when patience runs out. Without any, it waits for as long as it takes.
  [[nodiscard]] Status wait(Patience patience) const;
  [[nodiscard]] bool is_reached() const { return wait(std::chrono::milliseconds(0)) != Status::not_ready; }
  /// Both must have been reached. False if the driver cannot tell.
  [[nodiscard]] bool precedes(const Marker& other) const;

 private:
  Marker();

  std::shared_ptr<EventHandle> event_;
  Status status_;
};

}  // namespace warpemu::cuda::recorder
