// A recorded launch, set up again on the emulator.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/api/core.hpp"
#include "runtime/diff/recording/reader.hpp"

namespace warpemu::cli {

struct RecordedCode {
  std::shared_ptr<const isa::Module> module;
  std::uint32_t kernel;
};

/// Parses each module of a recording once.
class RecordedModules {
 public:
  /// The reader must outlive it.
  RecordedModules(const diff::Reader& reader, const isa::DeviceProfile& device) : reader_(reader), device_(device) {}

  /// Throws `PtxError`, and `InputError` for a launch that does not fit its code.
  [[nodiscard]] RecordedCode code_of(const diff::RecordedLaunch& launch);

 private:
  const diff::Reader& reader_;
  const isa::DeviceProfile& device_;
  std::map<std::vector<diff::Content>, std::shared_ptr<const isa::Module>> modules_;
};

/// The index of the variable that a region stands for. Throws `InputError` if there is none of its name and size.
[[nodiscard]] std::uint32_t variable_of(const diff::Reader& reader, const diff::Region& region,
                                        const isa::Module& module);

/// A machine of its own, whose memory lies at the recorded addresses, so that pointers in it stay right.
class Stage {
 public:
  /// Throws `InputError` for a launch that makes no sense. The reader and the launch must outlive it.
  Stage(const diff::Reader& reader, const diff::RecordedLaunch& launch, const RecordedCode& code, Options options);

  /// Only once. Throws `KernelFault`, and `InputError` for a shape that the device cannot run.
  void run();

  [[nodiscard]] std::span<const std::byte> memory(std::size_t region) const { return regions_[region].bytes; }
  [[nodiscard]] const std::string& output() const { return output_; }

 private:
  struct Placed {
    std::uint64_t address;
    std::span<std::byte> bytes;
  };

  void place_regions();
  [[nodiscard]] std::shared_ptr<emulator::LoadedModule> load(const RecordedCode& code);
  void place_images();

  const diff::Reader& reader_;
  const diff::RecordedLaunch& launch_;
  std::string output_;
  internal::Core core_;
  std::vector<Placed> regions_;
  emulator::LaunchRequest request_;
};

}  // namespace warpemu::cli
