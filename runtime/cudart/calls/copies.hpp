#pragma once

#include "runtime/cudart/copy_descriptions.hpp"
#include "runtime/cudart/exports.hpp"

namespace warpemu::cudart {

/// Widths and `x` are in bytes. A copy of nothing succeeds, whatever else it says.
Status copy_bytes(const BoxCopy& copy, Order order);

struct BatchedCopy;

/// On failure, `failed` gets the index of the copy at fault, unless it is null.
Status copy_boxes(std::size_t count, const BatchedCopy* copies, std::size_t* failed, std::uint64_t flags,
                  StreamHandle stream);

}  // namespace warpemu::cudart
