// How the program ends.
#pragma once

#include <cstdint>

namespace warpemu::cli {

/// The exit status. Of several outcomes, the greatest counts.
enum class Status : std::uint8_t {
  success = 0,
  failure = 1,  ///< A kernel fault, a mismatch or a finding.
  bad_input = 2,
};

}  // namespace warpemu::cli
