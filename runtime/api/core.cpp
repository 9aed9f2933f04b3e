#include "runtime/api/core.hpp"

#include <cstdio>
#include <new>
#include <utility>

#include "emulator/jit/compiler.hpp"
#include "emulator/scheduler/threads.hpp"
#include "runtime/api/messages.hpp"
#include "runtime/api/parsing.hpp"
#include "runtime/api/profile/reports.hpp"
#include "runtime/api/report.hpp"
#include "runtime/api/settings.hpp"

namespace warpemu::internal {
namespace {

emulator::CpuLevel cpu_level(Cpu cpu) {
  using enum emulator::CpuLevel;
  if (cpu == Cpu::best) return emulator::best_cpu_level();
  const emulator::CpuLevel level = cpu == Cpu::avx512 ? avx512 : cpu == Cpu::avx2 ? avx2 : baseline;
  if (level > emulator::best_cpu_level()) refuse("this host does not have {}", level == avx512 ? "AVX-512" : "AVX2");
  return level;
}

emulator::Engine engine_of(Engine engine) {
  if (engine == Engine::jit && !emulator::jit::compiler_path()) {
    refuse("the JIT is missing: lib/warpemu/warpemu-jit is built only where LLVM 19 or later is installed");
  }
  using enum emulator::Engine;
  return engine == Engine::jit ? jit : engine == Engine::interpreter ? interpreter : automatic;
}

emulator::Settings settings_of(const Options& options) {
  check_ranges(options);
  return {.device = &device_of(options),
          .device_count = options.device_count,
          .threads = options.threads,
          .cpu = cpu_level(options.cpu),
          .max_registers = options.max_registers,
          .timeout = options.timeout,
          .granule_bounds = options.bounds == Bounds::granule,
          .schedule_seed = options.schedule_seed,
          .fmad = options.fmad,
          .limits = {options.pending_launches, options.sync_depth, options.heap_bytes},
          .engine = engine_of(options.engine)};
}

/// Bad options must be refused before the tools exist, or an empty trace would replace an older one.
const Options& checked(const Options& options) {
  settings_of(options);
  return options;
}

void warn_of_hang(const emulator::Fault& hang) { std::fputs((render(hang, "warning") + '\n').c_str(), stderr); }

}  // namespace

Core::Core(const Options& options, emulator::Observer* guest)
    : tools(checked(options), guest),
      machine(settings_of(options), tools.observer()),
      fork_depth_(emulator::fork_depth()) {
  scheduler().on_possible_hang(warn_of_hang);
}

bool Core::is_inherited() const { return fork_depth_ != emulator::fork_depth(); }

emulator::Scheduler& Core::scheduler() {
  if (is_inherited()) refuse("the device was made before a fork; a child process needs one of its own");
  return machine.scheduler();
}

ParsedPtx Core::parse(const std::vector<PtxText>& texts) {
  ParsedPtx parsed = parse_ptx(texts, profile());
  if (ProfileReports* reports = tools.profile()) reports->note_module(parsed.module, texts);
  return parsed;
}

LoadedPtx Core::load(const std::vector<PtxText>& texts) {
  ParsedPtx parsed = parse(texts);
  try {
    return {machine.load(std::move(parsed.module)), std::move(parsed.warnings)};
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(fmt::format("there is no room for the variables of {}", quote(texts.front().name)));
  }
}

void Core::throw_any_fault() {
  if (const std::shared_ptr<const emulator::Fault> fault = scheduler().clear_fault()) throw publish(*fault);
}

void Core::keep_for_work(std::shared_ptr<const void> kept) {
  if (is_inherited()) return;
  const std::vector<emulator::Ticket> work = scheduler().last_in_all_streams();
  if (!work.empty())
    scheduler().submit(emulator::no_stream, emulator::Transfer{"free", [kept = std::move(kept)] {}}, work);
}

void Core::release_after_work(std::uint64_t address) {
  keep_for_work(std::shared_ptr<emulator::GlobalMemory>(
      &machine.memory(), [address](emulator::GlobalMemory* memory) { memory->release(address); }));
}

}  // namespace warpemu::internal
