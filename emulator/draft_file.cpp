#include "emulator/draft_file.hpp"

#include <cerrno>
#include <cstdio>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

namespace warpemu::emulator {

DraftFile::DraftFile(std::filesystem::path target, mode_t mode) : target_(std::move(target)) {
  descriptor_ = ::open(target_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (descriptor_ < 0) {
    // Some file systems, such as NFS, make only files with names.
    descriptor_ = create_named(mode);
    if (descriptor_ >= 0 && ::unlink(name_.c_str()) == 0) name_.clear();
  }
  // In the place of a closed standard stream, it would take in what the program prints.
  if (descriptor_ >= 0 && descriptor_ <= STDERR_FILENO) {
    ::close(std::exchange(descriptor_, ::fcntl(descriptor_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
  }
}

DraftFile::~DraftFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!name_.empty()) ::unlink(name_.c_str());
}

template <class Create>
bool DraftFile::take_name(const Create& create) {
  for (unsigned attempt = 0;; ++attempt) {
    std::string name = target_.parent_path() / fmt::format(".warpemu-{}-{}", ::getpid(), attempt);
    if (create(name.c_str())) {
      name_ = std::move(name);
      return true;
    }
    if (errno != EEXIST) return false;
  }
}

int DraftFile::create_named(mode_t mode) {
  int file = -1;
  take_name([&](const char* name) { return (file = ::open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode)) >= 0; });
  return file;
}

/// A file that has lost its name cannot get one again.
bool DraftFile::copy_to_named() {
  struct stat status{};
  const int copy = ::fstat(descriptor_, &status) == 0 ? create_named(S_IRUSR | S_IWUSR) : -1;
  if (copy < 0) return false;
  ::fchmod(copy, status.st_mode & ACCESSPERMS);
  const int original = std::exchange(descriptor_, copy);
  off_t copied = 0;
  while (copied < status.st_size &&
         (::sendfile(copy, original, &copied, status.st_size - copied) > 0 || errno == EINTR)) {
    errno = EIO;
  }
  ::close(original);
  return copied == status.st_size;
}

bool DraftFile::publish() {
  const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
  const auto link = [&](const char* name) {
    return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  };
  // Some file systems report a full disk only when a descriptor is closed.
  const auto flush = [&] {
    const int other = ::fcntl(descriptor_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return other >= 0 && ::close(other) == 0;
  };
  if (!flush()) return false;
  if (name_.empty()) {
    if (link(target_.c_str())) return true;
    if (!take_name(link) && !(copy_to_named() && flush())) return false;
  }
  if (std::rename(name_.c_str(), target_.c_str()) != 0) return false;
  name_.clear();
  return true;
}

}  // namespace warpemu::emulator
