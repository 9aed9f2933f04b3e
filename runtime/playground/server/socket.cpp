#include "runtime/playground/server/socket.hpp"

#include <array>
#include <cerrno>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace warpemu::playground {
namespace {

bool is_ready(int descriptor, short event, Clock::time_point deadline) {
  for (Clock::time_point now = Clock::now(); now < deadline; now = Clock::now()) {
    pollfd wanted{.fd = descriptor, .events = event};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - now);
    if (::poll(&wanted, 1, static_cast<int>(left.count())) > 0) return true;
  }
  return false;
}

}  // namespace

Socket::~Socket() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool Socket::wait_until(Clock::time_point deadline) const { return is_ready(descriptor_, POLLIN, deadline); }

bool Socket::receive(std::string& bytes) const {
  std::array<char, 64 << 10> chunk;
  const ssize_t count = ::recv(descriptor_, chunk.data(), chunk.size(), 0);
  if (count > 0) bytes.append(chunk.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && errno == EINTR);
}

bool Socket::send(std::string_view bytes, Clock::time_point deadline) const {
  while (!bytes.empty() && is_ready(descriptor_, POLLOUT, deadline)) {
    const ssize_t count = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && errno != EINTR && errno != EAGAIN) break;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return bytes.empty();
}

}  // namespace warpemu::playground
