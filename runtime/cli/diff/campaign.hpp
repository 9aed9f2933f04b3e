// Random kernels on both sides, and what becomes of one on which they differ.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "runtime/cli/diff/sides.hpp"
#include "runtime/diff/fuzz/program.hpp"

namespace warpemu::cli {

class Campaign {
 public:
  enum class Verdict : std::uint8_t {
    agree,
    differ,
    /// One side does not take the kernel.
    refused,
    /// A GPU is of no use afterwards.
    fault,
  };

  /// The opponent must outlive it.
  Campaign(const Opponent& opponent, Options options, unsigned size);

  [[nodiscard]] std::string ptx_of(std::uint64_t seed) const;
  /// Unless the sides agree, it shrinks the kernel, saves it in a folder of its own under `folder`, and reports.
  [[nodiscard]] Verdict try_seed(std::uint64_t seed, const std::filesystem::path& folder) const;
  /// `emulator and GPU`
  [[nodiscard]] std::string names() const;

 private:
  [[nodiscard]] Sides sides_of(const diff::Program& program, const std::string& name) const;
  void report(const diff::Program& program, const std::filesystem::path& folder) const;

  const Opponent& opponent_;
  Options options_;
  unsigned size_;
  /// The older of the two sides'.
  const isa::DeviceProfile& device_;
};

}  // namespace warpemu::cli
