// warpemu-jit: compiles what the emulator sends over the socket on standard input. This file is all that uses LLVM.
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
#include <unistd.h>

#include "emulator/jit/protocol.hpp"
#include "runtime/compiler/image.hpp"

namespace warpemu::compiler {
namespace {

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

void serve() {
  using emulator::jit::send_message;
  std::thread(end_with_the_emulator).detach();
  while (const std::optional<std::string> text = emulator::jit::receive_message(STDIN_FILENO)) {
    std::string image;
    std::string error;
    try {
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
