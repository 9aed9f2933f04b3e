// One end of a connection, to a browser or to a worker.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <utility>

namespace warpemu::playground {

using Clock = std::chrono::steady_clock;

class Socket {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Socket& operator=(Socket&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Socket();

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Whether there is something to receive or accept, or the other end has closed.
  [[nodiscard]] bool wait_until(Clock::time_point deadline) const;
  /// Waits for some bytes and appends them. False once the other end has closed.
  bool receive(std::string& bytes) const;
  /// Whether all was sent in time.
  bool send(std::string_view bytes, Clock::time_point deadline) const;

 private:
  int descriptor_;
};

}  // namespace warpemu::playground
