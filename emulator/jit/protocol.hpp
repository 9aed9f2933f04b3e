// How the emulator talks to its compiler, over a socket. It sends a module's text. The answer is an image of machine
// code and then an error message, one of which is empty. Both are when the compiler gives up, and it then ends.
#pragma once

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <sys/socket.h>

namespace warpemu::emulator::jit {

inline bool send_message(int socket, std::string_view message) {
  const std::uint64_t size = message.size();
  for (std::string_view rest : {std::string_view(reinterpret_cast<const char*>(&size), sizeof size), message}) {
    while (!rest.empty()) {
      const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return false;
      if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
    }
  }
  return true;
}

/// Empty when the other side has gone.
inline std::optional<std::string> receive_message(int socket) {
  const auto receive = [&](void* into, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
      const ssize_t received = recv(socket, static_cast<char*>(into) + done, bytes - done, 0);
      if (received == 0 || (received < 0 && errno != EINTR)) return false;
      if (received > 0) done += static_cast<std::size_t>(received);
    }
    return true;
  };
  constexpr std::uint64_t longest = std::uint64_t{1} << 30;
  std::uint64_t size = 0;
  if (!receive(&size, sizeof size) || size > longest) return std::nullopt;
  std::string message(size, '\0');
  return receive(message.data(), size) ? std::optional(std::move(message)) : std::nullopt;
}

}  // namespace warpemu::emulator::jit
