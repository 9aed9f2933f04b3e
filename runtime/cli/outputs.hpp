// The files that a command reads and writes, so that no slip in an option costs one.
#pragma once

#include "runtime/api/output_claims.hpp"

namespace warpemu::cli {

class Invocation;
struct Job;

using internal::OutputClaims;

/// None yet, and none to come on an operand.
[[nodiscard]] OutputClaims claims_beside(const Invocation& invocation);

/// Those of a program that runs on the emulator: its tools and its reports.
[[nodiscard]] OutputClaims claims_of_program(const Invocation& invocation);

/// Those of its saves and its tools. Only a save may replace a file that fills a buffer or is expected.
[[nodiscard]] OutputClaims claims_of(const Job& job);

}  // namespace warpemu::cli
