#include "runtime/cli/system/file.hpp"

#include <cerrno>
#include <cstdlib>
#include <limits>
#include <system_error>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/cli/error.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

using internal::cannot;
using internal::retry;

File gather_pipe(int descriptor, const std::string& name) {
  std::vector<std::byte> chunk(chunk_bytes);
  File copy = File::scratch(name, std::numeric_limits<std::uint64_t>::max());
  while (true) {
    const ssize_t count = retry([&] { return ::read(descriptor, chunk.data(), chunk.size()); });
    if (count < 0) cannot("read", name);
    if (count == 0) return copy;
    copy.append(std::span(chunk).first(static_cast<std::size_t>(count)));
  }
}

}  // namespace

File::File(int descriptor, std::string name)
    : descriptor_(new int(descriptor),
                  [](const int* owned) {
                    ::close(*owned);
                    delete owned;
                  }),
      name_(std::move(name)) {}

File File::open(const fs::path& path) {
  const int descriptor = retry([&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); });
  if (descriptor < 0) cannot("read", path);
  File file(descriptor, path.string());
  struct stat status{};
  if (::fstat(descriptor, &status) != 0) cannot("read", path);
  if (S_ISDIR(status.st_mode)) cannot("read", path, EISDIR);
  if (S_ISREG(status.st_mode)) return file;
  // Devices such as /dev/zero never end.
  if (!S_ISFIFO(status.st_mode) && ::isatty(descriptor) == 0) {
    refuse("cannot read '{}': it is a device, not a file or a pipe", file.name());
  }
  return gather_pipe(descriptor, file.name());
}

File File::scratch(std::string name, std::uint64_t expected_bytes) {
  // Small data stays in memory, so that small jobs need no writable folder.
  if (expected_bytes <= chunk_bytes) {
    if (const int memory = ::memfd_create("warpemu", MFD_CLOEXEC); memory >= 0) return {memory, std::move(name)};
  }
  std::error_code error;
  std::string path = fs::temp_directory_path(error) / "warpemu-XXXXXX";
  const int descriptor = error ? -1 : ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) cannot("make a scratch file in TMPDIR for", name, error ? error.value() : errno);
  ::unlink(path.c_str());
  return {descriptor, std::move(name)};
}

std::uint64_t File::size() const {
  struct stat status{};
  if (::fstat(*descriptor_, &status) != 0) cannot("read", name_);
  return static_cast<std::uint64_t>(status.st_size);
}

void File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        retry([&] { return ::pread(*descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
    if (count < 0) cannot("read", name_);
    if (count == 0) refuse("'{}' is cut short: it ends after {}", name_, counted(size(), "byte"));
    offset += static_cast<std::uint64_t>(count);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

std::string File::read_some(std::uint64_t offset, std::size_t limit) const {
  const std::uint64_t end = size();
  std::string text(offset < end ? std::min<std::uint64_t>(limit, end - offset) : 0, '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

std::string File::read_all(unsigned limit_mib) const {
  if (size() > std::uint64_t{limit_mib} << 20) refuse("'{}' is over the limit of {} MiB", name_, limit_mib);
  return read_some(0, size());
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  const int error =
      ::lseek(*descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0 ? errno : write_all(*descriptor_, bytes);
  if (error != 0) cannot("write a scratch file in TMPDIR for", name_, error);
}

}  // namespace warpemu::cli
