#include "runtime/cuda/guest/host_access.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <mutex>

#include <fmt/format.h>  // clang cannot link with the format_to in a libfmt that g++ built
#include <ucontext.h>

#include "emulator/memory/address_map.hpp"
#include "runtime/cuda/guest/reports.hpp"

namespace warpemu::cuda {
namespace {

struct sigaction earlier;

const char* kind_of_access([[maybe_unused]] const ucontext_t& context) {
#ifdef __x86_64__
  constexpr greg_t write_bit = 2;
  return (context.uc_mcontext.gregs[REG_ERR] & write_bit) != 0 ? "write to" : "read of";
#else
  return "access to";
#endif
}

void explain(std::uint64_t address, const ucontext_t& context) {
  if (address < emulator::device_memory_begin || address >= emulator::device_memory_end) return;
  std::array<char, 256> text{};
  const auto end = fmt::format_to_n(text.data(), text.size(),
                                    "warpemu: error: host {} device memory at {:#x}\n"
                                    "note: only kernels can use a device pointer; copy with cudaMemcpy, or allocate "
                                    "with cudaMallocManaged\n",
                                    kind_of_access(context), address);
  report_from_signal({text.data(), end.out});
}

void on_fault(int signal, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool was_sent = info->si_code <= 0;
  if (!was_sent) explain(reinterpret_cast<std::uintptr_t>(info->si_addr), *static_cast<ucontext_t*>(context));
  errno = saved_errno;

  if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) {
    return (earlier.sa_flags & SA_SIGINFO) != 0 ? earlier.sa_sigaction(signal, info, context)
                                                : earlier.sa_handler(signal);
  }
  // A fault happens again on return, and leaves its own place in the core dump.
  ::sigaction(signal, &earlier, nullptr);
  if (was_sent) std::raise(signal);
}

}  // namespace

void explain_host_accesses() {
  static std::once_flag once;
  std::call_once(once, [] {
    prepare_reports();
    ::sigaction(SIGSEGV, nullptr, &earlier);
    // The earlier handler runs with the mask, the stack and the flags that it asked for.
    struct sigaction ours = earlier;
    ours.sa_sigaction = on_fault;
    ours.sa_flags |= SA_SIGINFO;
    ::sigaction(SIGSEGV, &ours, nullptr);
  });
}

}  // namespace warpemu::cuda
