#include "runtime/api/output_file.hpp"

#include <charconv>
#include <string>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/api/signal_hold.hpp"

namespace warpemu::internal {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

bool names_descriptor(const fs::path& path) {
  std::error_code error;
  return fs::equivalent(folder_of(path), "/proc/self/fd", error);
}

/// The file that `path` leads to, whether or not it exists. The name of a descriptor is as far as it goes.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; links < most_links && fs::is_symlink(path, error) && !names_descriptor(path); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

/// A file that the shell has opened for us may hold more than our output, so it is not replaced.
std::optional<int> own_descriptor(const fs::path& path) {
  if (const fs::path target = follow_links(path); names_descriptor(target)) {
    const std::string name = target.filename();
    int number = -1;
    std::from_chars(name.data(), name.data() + name.size(), number);
    return number;
  }
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  for (const int number : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream{};
    if (::fstat(number, &stream) == 0 && stream.st_dev == file.st_dev && stream.st_ino == file.st_ino) return number;
  }
  return std::nullopt;
}

}  // namespace

void OutputFile::check(const fs::path& path) {
  if (const std::optional<int> own = own_descriptor(path)) {
    const int flags = ::fcntl(*own, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) cannot("write", path, EBADF);
    return;
  }
  struct stat status{};
  if (::stat(path.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) cannot("write", path, EISDIR);
    if (::access(path.c_str(), W_OK) != 0) cannot("write", path);
    if (!S_ISREG(status.st_mode)) return;
  } else if (errno != ENOENT) {
    cannot("write", path);
  }
  if (::access(folder_of(follow_links(path)).c_str(), W_OK) != 0) cannot("write", path);
}

std::optional<fs::path> OutputFile::target_of(const fs::path& path) {
  std::error_code error;
  if (own_descriptor(path) || fs::is_other(path, error)) return std::nullopt;
  const fs::path target = fs::weakly_canonical(fs::absolute(follow_links(path), error), error);
  return error ? path : target;
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  check(path_);
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (const std::optional<int> own = own_descriptor(path_)) {
    stream_ = Descriptor(::fcntl(*own, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  } else if (exists && !S_ISREG(old.st_mode)) {
    stream_ = Descriptor(retry([&] { return ::open(path_.c_str(), O_WRONLY | O_CLOEXEC); }));
  } else {
    // The program may change its folder before the file is complete.
    std::error_code error;
    const fs::path target = fs::absolute(follow_links(path_), error);
    if (error) cannot("write", path_, error.value());
    const SignalHold hold;
    draft_.emplace(target, DEFFILEMODE);
  }
  if (descriptor() < 0) cannot("write", path_);
  if (exists && draft_) ::fchmod(descriptor(), old.st_mode & ACCESSPERMS);
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (const int error = write_all(descriptor(), bytes)) cannot("write", path_, error);
}

void OutputFile::commit() {
  const SignalHold hold;
  const int error = !draft_ || draft_->publish() ? 0 : errno;
  draft_.reset();
  stream_ = Descriptor();
  if (error != 0) cannot("write", path_, error);
}

void write_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace warpemu::internal
