// Host code that touches device memory crashes, as it does with a GPU, but is told why first.
#pragma once

namespace warpemu::cuda {

/// The first call installs a handler of SIGSEGV, which passes every signal on to the handler that was there.
void explain_host_accesses();

}  // namespace warpemu::cuda
