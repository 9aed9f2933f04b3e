// The verdicts of a replay as JUnit XML, which CI systems show.
#pragma once

#include <string>
#include <vector>

#include "runtime/cli/recordings/verdict.hpp"

namespace warpemu::cli {

struct TestCase {
  std::string name;
  Verdict verdict;
  double seconds = 0;
};

/// One recording.
struct TestSuite {
  std::string name;
  diff::Provenance provenance;
  std::vector<TestCase> cases;

  [[nodiscard]] std::size_t count(Verdict::Kind kind) const;
};

[[nodiscard]] std::string junit_xml(const std::vector<TestSuite>& suites);

}  // namespace warpemu::cli
