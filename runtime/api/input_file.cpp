#include "runtime/api/input_file.hpp"

#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontend/source/decoding.hpp"
#include "runtime/api/messages.hpp"

namespace warpemu::internal {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t piece_bytes = std::size_t{64} << 10;

bool is_null_device(const struct stat& file) {
  struct stat null{};
  return S_ISCHR(file.st_mode) && ::stat("/dev/null", &null) == 0 && null.st_rdev == file.st_rdev;
}

}  // namespace

InputFile::InputFile(fs::path path, Pipes pipes) : path_(std::move(path)) {
  const int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | (pipes == Pipes::refused ? O_NONBLOCK : 0);
  descriptor_ = Descriptor(retry([&] { return ::open(path_.c_str(), flags); }));
  struct stat status{};
  if (descriptor_.number() < 0 || ::fstat(descriptor_.number(), &status) != 0) cannot("read", path_);
  if (S_ISDIR(status.st_mode)) cannot("read", path_, EISDIR);
  is_regular_ = S_ISREG(status.st_mode);
  if (is_regular_) size_ = static_cast<std::uint64_t>(status.st_size);
  if (is_regular_ || is_null_device(status)) return;
  if (!S_ISFIFO(status.st_mode) && ::isatty(descriptor_.number()) == 0) {
    refuse("cannot read '{}': it is a device, not a file", path_.string());
  }
  if (pipes == Pipes::refused) refuse("cannot read '{}': it is a pipe; save it to a file first", path_.string());
}

void InputFile::read_pieces(std::size_t limit_mib, const std::function<void(std::string_view)>& take) const {
  const auto check = [&](std::uint64_t bytes) {
    if (bytes > std::uint64_t{limit_mib} << 20) refuse("'{}' is over the limit of {} MiB", path_.string(), limit_mib);
  };
  check(size_);
  std::string piece(piece_bytes, '\0');
  for (std::uint64_t total = 0;;) {
    const ssize_t count = retry([&] { return ::read(descriptor_.number(), piece.data(), piece.size()); });
    if (count < 0) cannot("read", path_);
    if (count == 0) return;
    check(total += static_cast<std::uint64_t>(count));
    take({piece.data(), static_cast<std::size_t>(count)});
  }
}

std::string read_file(const fs::path& path, std::size_t limit_mib, Pipes pipes) {
  const InputFile file(path, pipes);
  std::string bytes;
  file.read_pieces(limit_mib, [&](std::string_view piece) {
    bytes.reserve(file.size());
    bytes += piece;
  });
  return bytes;
}

std::string read_text_file(const fs::path& path, std::size_t limit_mib, Pipes pipes) {
  return frontend::decode_text(read_file(path, limit_mib, pipes));
}

}  // namespace warpemu::internal
