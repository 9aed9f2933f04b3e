#include "runtime/cli/system/file.hpp"

#include <cerrno>
#include <cstdlib>
#include <limits>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/api/input_file.hpp"
#include "runtime/api/signal_hold.hpp"
#include "runtime/cli/error.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

using internal::cannot;
using internal::Descriptor;
using internal::retry;

/// A pipe that never ends must not fill the disk.
constexpr std::size_t largest_pipe_mib = 8192;

}  // namespace

File::File(Descriptor descriptor, std::string name)
    : descriptor_(std::make_shared<Descriptor>(std::move(descriptor))), name_(std::move(name)) {}

File File::open(const fs::path& path) {
  internal::InputFile input(path);
  if (input.is_regular()) return {std::move(input).release(), path};
  File copy = scratch(path, std::numeric_limits<std::uint64_t>::max());
  input.read_pieces(largest_pipe_mib, [&](std::string_view piece) { copy.append(std::as_bytes(std::span(piece))); });
  return copy;
}

File File::scratch(std::string name, std::uint64_t expected_bytes) {
  // Small data stays in memory, so that small jobs need no writable folder.
  if (expected_bytes <= chunk_bytes) {
    if (const int memory = ::memfd_create("warpemu", MFD_CLOEXEC); memory >= 0)
      return {Descriptor(memory), std::move(name)};
  }
  std::error_code error;
  std::string path = fs::temp_directory_path(error) / "warpemu-XXXXXX";
  const internal::SignalHold hold;
  const int descriptor = error ? -1 : ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) cannot("make a scratch file in TMPDIR for", name, error ? error.value() : errno);
  ::unlink(path.c_str());
  return {Descriptor(descriptor), std::move(name)};
}

std::uint64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_->number(), &status) != 0) cannot("read", name_);
  return static_cast<std::uint64_t>(status.st_size);
}

void File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        retry([&] { return ::pread(descriptor_->number(), bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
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

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  const int error = ::lseek(descriptor_->number(), static_cast<off_t>(offset), SEEK_SET) < 0
                        ? errno
                        : write_all(descriptor_->number(), bytes);
  if (error != 0) cannot("write a scratch file in TMPDIR for", name_, error);
}

}  // namespace warpemu::cli
