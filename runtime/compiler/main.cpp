// warpemu-jit: compiles what the emulator sends over the socket on standard input. This file is all that uses LLVM.
#include <csignal>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "emulator/jit/protocol.hpp"
#include "runtime/compiler/image.hpp"

namespace warpemu::compiler {
namespace {

using emulator::jit::send_message;

/// The text is vector code already. More passes than these cost time and gain nothing.
constexpr const char* passes =
    "function(sroa,sccp,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,early-cse,adce)";

template <class T>
std::unique_ptr<T, void (*)(T*)> owning(T* object, void (*dispose)(T*)) {
  return {object, dispose};
}

/// Calls one of LLVM's functions that give a message when they fail.
template <class Call>
void attempt(const Call& call) {
  char* message = nullptr;
  const bool has_failed = call(&message) != 0;
  const auto owned = owning(message, LLVMDisposeMessage);
  if (has_failed) throw std::runtime_error(message != nullptr ? message : "LLVM failed");
}

LLVMTargetMachineRef make_machine() {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  const auto triple = owning(LLVMGetDefaultTargetTriple(), LLVMDisposeMessage);
  LLVMTargetRef target = nullptr;
  attempt([&](char** message) { return LLVMGetTargetFromTriple(triple.get(), &target, message); });
  // Each function names its own CPU level.
  return LLVMCreateTargetMachine(target, triple.get(), "x86-64", "", LLVMCodeGenLevelLess, LLVMRelocPIC,
                                 LLVMCodeModelSmall);
}

std::string compile(const std::string& text) {
  static LLVMTargetMachineRef machine = make_machine();
  const auto context = owning(LLVMContextCreate(), LLVMContextDispose);
  LLVMModuleRef parsed = nullptr;
  attempt([&](char** message) {
    return LLVMParseIRInContext(
        context.get(), LLVMCreateMemoryBufferWithMemoryRange(text.c_str(), text.size(), "kernel", 1), &parsed, message);
  });
  const auto module = owning(parsed, LLVMDisposeModule);
  attempt([&](char** message) { return LLVMVerifyModule(parsed, LLVMReturnStatusAction, message); });
  LLVMSetTarget(parsed, owning(LLVMGetTargetMachineTriple(machine), LLVMDisposeMessage).get());
  LLVMSetModuleDataLayout(parsed, owning(LLVMCreateTargetDataLayout(machine), LLVMDisposeTargetData).get());

  const auto options = owning(LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  if (LLVMErrorRef error = LLVMRunPasses(parsed, passes, machine, options.get())) {
    throw std::runtime_error(owning(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage).get());
  }
  LLVMMemoryBufferRef emitted = nullptr;
  attempt([&](char** message) {
    return LLVMTargetMachineEmitToMemoryBuffer(machine, parsed, LLVMObjectFile, message, &emitted);
  });
  const auto object = owning(emitted, LLVMDisposeMemoryBuffer);
  return make_image({LLVMGetBufferStart(emitted), LLVMGetBufferSize(emitted)});
}

/// Work that nobody waits for any more is not worth finishing.
[[noreturn]] void end_with_the_emulator() {
  pollfd hangup{STDIN_FILENO, POLLRDHUP, 0};
  while (poll(&hangup, 1, -1) < 0) {
  }
  _exit(0);
}

[[noreturn]] void give_up(int /*signal*/) {
  _exit(send_message(STDIN_FILENO, {}) && send_message(STDIN_FILENO, {}) ? 0 : 1);
}

/// LLVM 19's instruction selection goes round in circles on some kernels. While this lives, the process gives up after
/// many times the processor time that a text of that size should take.
class Watchdog {
 public:
  explicit Watchdog(std::size_t text_bytes) { set_timer(least_seconds + text_bytes / bytes_per_second); }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { set_timer(0); }

 private:
  static constexpr std::size_t least_seconds = 3;
  static constexpr std::size_t bytes_per_second = 20'000;

  static void set_timer(std::size_t seconds) {
    const itimerval timer{.it_value = {.tv_sec = static_cast<time_t>(seconds)}};
    setitimer(ITIMER_VIRTUAL, &timer, nullptr);
  }
};

void serve() {
  // The user's program may have blocked signals.
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGVTALRM, give_up);
  std::thread(end_with_the_emulator).detach();
  while (const std::optional<std::string> text = emulator::jit::receive_message(STDIN_FILENO)) {
    std::string image;
    std::string error;
    try {
      const Watchdog watchdog(text->size());
      image = compile(*text);
    } catch (const std::exception& failure) {
      error = failure.what();
    }
    if (!send_message(STDIN_FILENO, image) || !send_message(STDIN_FILENO, error)) break;
  }
}

}  // namespace
}  // namespace warpemu::compiler

int main() {
  struct stat input{};
  if (fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    std::fputs("warpemu-jit is warpemu's compiler, which warpemu starts by itself; see 'warpemu run --help'\n", stderr);
    return 2;
  }
  if (fork() == 0) warpemu::compiler::serve();
  _exit(0);
}
