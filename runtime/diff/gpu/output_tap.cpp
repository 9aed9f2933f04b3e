#include "runtime/diff/gpu/output_tap.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/api/messages.hpp"

namespace warpemu::diff {

OutputTap::OutputTap() : file_(::memfd_create("warpemu", MFD_CLOEXEC)) {
  if (file_ < 0) internal::refuse("cannot make a scratch file: {}", std::strerror(errno));
  std::fflush(stdout);
  saved_ = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  ::dup2(file_, STDOUT_FILENO);
}

OutputTap::~OutputTap() {
  std::fflush(stdout);
  saved_ >= 0 ? ::dup2(saved_, STDOUT_FILENO) : ::close(STDOUT_FILENO);
  ::close(saved_);
  ::close(file_);
}

std::string OutputTap::text() const {
  std::fflush(stdout);
  std::string text(::lseek(file_, 0, SEEK_CUR), '\0');
  text.resize(std::max<ssize_t>(::pread(file_, text.data(), text.size(), 0), 0));
  return text;
}

}  // namespace warpemu::diff
