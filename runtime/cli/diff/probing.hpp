// The passes of `diff --locate`: a job with probes in its code, on both sides.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/cli/diff/sides.hpp"
#include "runtime/diff/locate/instrument.hpp"
#include "runtime/diff/locate/trace.hpp"

namespace warpemu::cli {

/// Ours, and then theirs.
template <class Item>
using Both = std::array<Item, 2>;

/// Each pass throws `Error` if a side faults. What it is given must outlive it.
class Probing {
 public:
  Probing(const Sides& sides, const Trials& plain);

  [[nodiscard]] const diff::Survey& survey(std::size_t side) const { return surveys_[side]; }
  [[nodiscard]] const std::vector<diff::Probe>& probes(std::size_t side) const { return probes_[side]; }
  /// Whether records tell the job's launches apart.
  [[nodiscard]] bool numbers_launches() const { return numbers_launches_; }

  struct Digests {
    Both<std::vector<diff::Digest>> cells;
    /// Whether the side left other results than it does without probes.
    Both<bool> is_disturbed;
  };

  [[nodiscard]] Digests take_digests() const;
  /// `extras` may have a focus and clues.
  [[nodiscard]] Both<std::vector<diff::Record>> take_logs(const Digests& digests, std::span<const std::size_t> cells,
                                                          Both<diff::Instrumentation> extras = {}) const;

 private:
  [[nodiscard]] Sides instrumented(Both<diff::Instrumentation> how) const;

  const Sides& sides_;
  const Trials& plain_;
  Both<diff::Survey> surveys_;
  Both<std::vector<diff::Probe>> probes_;
  bool numbers_launches_;
};

}  // namespace warpemu::cli
