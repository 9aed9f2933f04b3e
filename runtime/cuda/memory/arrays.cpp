#include "runtime/cuda/memory/transfers.hpp"
#include "runtime/cuda/status.hpp"

namespace warpemu::cuda {

// No call makes an array.
Layout layout_of(ArrayHandle /*array*/) { throw Refusal(Status::invalid_handle); }

}  // namespace warpemu::cuda
