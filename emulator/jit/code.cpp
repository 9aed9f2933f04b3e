#include "emulator/jit/code.hpp"

#include <cerrno>
#include <cstring>
#include <system_error>

#include <sys/mman.h>

namespace warpemu::emulator::jit {

Code::Code(std::string_view image)
    : pages_(mmap(nullptr, image.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
      bytes_(image.size()) {
  if (pages_ == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map compiled code");
  std::memcpy(pages_, image.data(), bytes_);
  if (mprotect(pages_, bytes_, PROT_READ | PROT_EXEC) == 0) return;
  const int cause = errno;
  munmap(pages_, bytes_);
  throw std::system_error(cause, std::generic_category(), "cannot make compiled code executable");
}

Code::~Code() { munmap(pages_, bytes_); }

}  // namespace warpemu::emulator::jit
