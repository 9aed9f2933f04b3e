#include "runtime/api/descriptor.hpp"

#include <system_error>

#include <poll.h>
#include <unistd.h>

#include "runtime/api/messages.hpp"

namespace warpemu::internal {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::filesystem::path Descriptor::path() const { return fmt::format("/proc/self/fd/{}", number_); }

void cannot(std::string_view action, const std::filesystem::path& path, int error) {
  refuse("cannot {} '{}': {}", action, path.string(), std::generic_category().message(error));
}

int write_all(int descriptor, std::span<const std::byte> bytes) noexcept {
  while (!bytes.empty()) {
    const ssize_t count = retry([&] { return ::write(descriptor, bytes.data(), bytes.size()); });
    if (count >= 0) {
      bytes = bytes.subspan(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {  // Another program left the pipe or terminal non-blocking.
      pollfd writable{.fd = descriptor, .events = POLLOUT};
      ::poll(&writable, 1, -1);
    } else {
      return errno;
    }
  }
  return 0;
}

}  // namespace warpemu::internal
