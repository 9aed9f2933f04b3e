#include "runtime/cli/system/file.hpp"

#include <cerrno>
#include <cstdlib>
#include <limits>
#include <system_error>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/cli/error.hpp"
#include "runtime/cli/system/signals.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot(std::string_view action, const fs::path& path, int error = errno) {
  refuse("cannot {} '{}': {}", action, path.string(), std::generic_category().message(error));
}

/// Repeats a system call that a signal broke off.
template <class Call>
auto retry(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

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

bool is_standard_output(const struct stat& file) {
  struct stat output{};
  return ::fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev && output.st_ino == file.st_ino;
}

/// The file that `path` leads to, whether or not it exists.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

mode_t new_file_mode() {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return DEFFILEMODE & ~mask;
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

void OutputFile::check(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) cannot("write", path, EISDIR);
    if (is_standard_output(status)) return;
    if (::access(path.c_str(), W_OK) != 0) cannot("write", path);
    if (!S_ISREG(status.st_mode)) return;
  } else if (errno != ENOENT) {
    cannot("write", path);
  }
  if (::access(folder_of(follow_links(path)).c_str(), W_OK) != 0) cannot("write", path);
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  check(path_);
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (exists && is_standard_output(old)) {
    descriptor_ = ::dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = retry([&] { return ::open(path_.c_str(), O_WRONLY | O_CLOEXEC); });
  } else {
    target_ = follow_links(path_);
    draft_ = folder_of(target_) / ".warpemu-XXXXXX";
    descriptor_ = ::mkostemp(draft_.data(), O_CLOEXEC);
  }
  if (descriptor_ < 0) cannot("write", path_);
  if (draft_.empty()) return;
  remove_if_killed(draft_.c_str());
  ::fchmod(descriptor_, exists ? old.st_mode & ACCESSPERMS : new_file_mode());
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!draft_.empty()) ::unlink(draft_.c_str());
  remove_if_killed(nullptr);
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (const int error = write_all(descriptor_, bytes)) cannot("write", path_, error);
}

void OutputFile::commit() {
  // Some file systems report a full disk only on closing.
  if (::close(std::exchange(descriptor_, -1)) != 0) cannot("write", path_);
  if (draft_.empty()) return;
  if (::rename(draft_.c_str(), target_.c_str()) != 0) cannot("write", path_);
  remove_if_killed(nullptr);
  draft_.clear();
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

}  // namespace warpemu::cli
