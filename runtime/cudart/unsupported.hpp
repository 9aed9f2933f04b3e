// The names that NVIDIA's library exports and that warpemu does not implement.
#pragma once

#include <atomic>

#include "runtime/cudart/exports.hpp"

namespace warpemu::cudart {

Status refuse_as_unsupported(const char* name, std::atomic_flag& was_reported) noexcept;

}  // namespace warpemu::cudart

/// The symbol is weak, which is how the table of coverage tells it from a real one.
#define UNSUPPORTED(name)                              \
  EXPORTED [[gnu::weak]] Status name() noexcept {      \
    static constinit std::atomic_flag was_reported;    \
    return refuse_as_unsupported(#name, was_reported); \
  }
