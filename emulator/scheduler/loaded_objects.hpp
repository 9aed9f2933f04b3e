// What the rest of the process is linked with.
#pragma once

namespace warpemu::emulator {

/// Whether the program, or any of its libraries but the one that holds this code, needs the shared library of TBB. Once
/// true, it stays so. It is quick unless a library has been loaded since the last call.
[[nodiscard]] bool others_use_tbb();

}  // namespace warpemu::emulator
