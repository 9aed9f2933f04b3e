// What differs between the two sides of a job once both have run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/cli/diff/sides.hpp"

namespace warpemu::cli {

/// By buffer. One that is not named must have the same bits.
using Tolerances = std::map<std::string, Tolerance, std::less<>>;

/// The sides and the trials must outlive it.
class Comparison {
 public:
  Comparison(const Sides& sides, const Trials& trials, const Tolerances& tolerances = {});

  [[nodiscard]] bool agrees() const { return buffers_.empty() && ending_.empty(); }
  [[nodiscard]] bool has_fault() const;
  /// What was compared, and what could not be.
  [[nodiscard]] std::string summary() const;
  /// A message for each thing that differs. It runs the job again to find who wrote the elements that it shows.
  [[nodiscard]] std::vector<std::string> differences() const;

 private:
  struct DifferentBuffer {
    std::string name;
    Array array;
    Mismatches mismatches;
  };

  [[nodiscard]] std::string compare_endings() const;

  const Sides& sides_;
  const Trials& trials_;
  std::string ending_;
  std::vector<DifferentBuffer> buffers_;
  std::uint64_t compared_buffers_ = 0;
  std::uint64_t compared_elements_ = 0;
};

}  // namespace warpemu::cli
