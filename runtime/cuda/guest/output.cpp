#include "runtime/cuda/guest/output.hpp"

#include <cstdio>

namespace warpemu::cuda {

void KernelOutput::add(std::string_view text) {
  constexpr std::size_t most_pending_bytes = std::size_t{8} << 20;
  const std::scoped_lock lock(mutex_);
  pending_ += text;
  if (pending_.size() > most_pending_bytes) write_pending();
}

void KernelOutput::flush() {
  const std::scoped_lock lock(mutex_);
  if (!pending_.empty()) write_pending();
}

void KernelOutput::write_pending() {
  std::fwrite(pending_.data(), 1, pending_.size(), stdout);
  std::fflush(stdout);
  pending_.clear();
}

}  // namespace warpemu::cuda
