#pragma once

/// Marks what the shared library exports.
#define WARPEMU_API __attribute__((visibility("default")))

namespace warpemu::internal {
/// Lets the library build the handles that users cannot. No part of the API.
struct Access;
}  // namespace warpemu::internal
