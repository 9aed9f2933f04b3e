// What the code that both libraries share must know of the one that it is in.
#pragma once

namespace warpemu::cudart {

/// As `cudaRuntimeGetVersion` gives it, such as 13000. Each file in versions/ defines it.
extern const int runtime_version;

[[nodiscard]] inline int major_version() { return runtime_version / 1000; }

}  // namespace warpemu::cudart
