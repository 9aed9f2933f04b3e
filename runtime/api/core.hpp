// A machine as every front sets it up: the C++ API, the command line and the CUDA libraries.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <warpemu/device.hpp>
#include <warpemu/options.hpp>

#include "emulator/machine.hpp"
#include "runtime/api/tools.hpp"

namespace warpemu::internal {

struct ParsedPtx {
  std::shared_ptr<const isa::Module> module;
  std::string warnings;
};

struct LoadedPtx {
  std::shared_ptr<emulator::LoadedModule> module;
  std::string warnings;
};

class Core {
 public:
  /// Throws `InputError` for an option that cannot be met.
  explicit Core(const Options& options, emulator::Observer* guest = nullptr);

  [[nodiscard]] const isa::DeviceProfile& profile() { return machine.environment().device(); }
  /// Whether this process is a fork of the one that made it, and so lacks its threads.
  [[nodiscard]] bool is_inherited() const;
  /// Throws `InputError` if it is inherited.
  [[nodiscard]] emulator::Scheduler& scheduler();

  /// Parses and links. Throws `PtxError`.
  [[nodiscard]] ParsedPtx parse(const std::vector<PtxText>& texts);
  /// Parses, links and loads. Throws `PtxError` and `OutOfMemory`.
  [[nodiscard]] LoadedPtx load(const std::vector<PtxText>& texts);

  /// Throws the `KernelFault` that there has been, if any, and lets work run again.
  void throw_any_fault();
  /// Keeps something alive until all work that has been submitted is done, or has been dropped.
  void keep_for_work(std::shared_ptr<const void> kept);
  /// Releases an allocation then.
  void release_after_work(std::uint64_t address);

  Tools tools;
  emulator::Machine machine;

 private:
  unsigned fork_depth_;
};

}  // namespace warpemu::internal
