// File descriptors, and the failures of system calls on them.
#pragma once

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>
#include <utility>

namespace warpemu::internal {

/// Closes its descriptor, unless that is negative.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  /// Leads to the same file in this process, even if that has no name.
  [[nodiscard]] std::filesystem::path path() const;

 private:
  int number_;
};

/// Throws the `InputError` "cannot `action` 'path': cause".
[[noreturn]] void cannot(std::string_view action, const std::filesystem::path& path, int error = errno);

/// Repeats a system call that a signal broke off.
template <class Call>
auto retry(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

/// Returns 0, or else the `errno` of the failure.
[[nodiscard]] int write_all(int descriptor, std::span<const std::byte> bytes) noexcept;

}  // namespace warpemu::internal
