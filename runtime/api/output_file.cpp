#include "runtime/api/output_file.hpp"

#include <atomic>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/api/messages.hpp"

namespace warpemu::internal {
namespace {

namespace fs = std::filesystem;

constinit std::atomic<const char*> latest_draft = nullptr;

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

std::string path_of_descriptor(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

}  // namespace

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

void OutputFile::remove_draft() noexcept {
  if (const char* path = latest_draft) ::unlink(path);
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  check(path_);
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (exists && is_standard_output(old)) {
    descriptor_ = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = retry([&] { return ::open(path_.c_str(), O_WRONLY | O_CLOEXEC); });
  } else {
    open_draft();
  }
  if (descriptor_ < 0) cannot("write", path_);
  if (exists && !target_.empty()) ::fchmod(descriptor_, old.st_mode & ACCESSPERMS);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!draft_.empty()) ::unlink(draft_.c_str());
  forget_draft();
}

/// Where the file system allows it, the draft has no name, so that not even a crash leaves it behind.
void OutputFile::open_draft() {
  // The program may change its folder before the file is complete.
  std::error_code error;
  target_ = fs::absolute(follow_links(path_), error);
  if (error) cannot("write", path_, error.value());
  descriptor_ = ::open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  if (descriptor_ >= 0) {
    if (::access(path_of_descriptor(descriptor_).c_str(), F_OK) == 0) return;
    ::close(descriptor_);
  }
  name_draft([&](const char* name) {
    return descriptor_ = ::open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  });
}

template <class Create>
bool OutputFile::name_draft(const Create& create) {
  for (unsigned attempt = 0;; ++attempt) {
    std::string name = folder_of(target_) / fmt::format(".warpemu-{}-{}", ::getpid(), attempt);
    if (create(name.c_str()) >= 0) {
      draft_ = std::move(name);
      latest_draft = draft_.c_str();
      return true;
    }
    if (errno != EEXIST) return false;
  }
}

void OutputFile::forget_draft() {
  const char* own = draft_.c_str();
  latest_draft.compare_exchange_strong(own, nullptr);
  draft_.clear();
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (const int error = write_all(descriptor_, bytes)) cannot("write", path_, error);
}

void OutputFile::commit() {
  const auto link = [&](const char* name) {
    return ::linkat(AT_FDCWD, path_of_descriptor(descriptor_).c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
  };
  if (!target_.empty() && draft_.empty() && !name_draft(link)) cannot("write", path_);
  // Some file systems report a full disk only on closing.
  if (::close(std::exchange(descriptor_, -1)) != 0) cannot("write", path_);
  if (!draft_.empty() && ::rename(draft_.c_str(), target_.c_str()) != 0) cannot("write", path_);
  forget_draft();
}

void cannot(std::string_view action, const fs::path& path, int error) {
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
