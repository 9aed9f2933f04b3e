// One atomic update of one element.
#pragma once

#include <atomic>
#include <cstdint>

#include "isa/computation.hpp"

namespace warpemu::emulator {

template <class T>
struct Update {
  T old;
  bool changed;
};

/// A null `function` adds. Memory that is not `contended` belongs to the running cluster, and so to this host thread.
template <class T>
Update<T> update_atomically(T& memory, isa::AtomicFunction function, std::uint64_t b, std::uint64_t c, bool contended) {
  if (!contended) {
    const T old = memory;
    memory = static_cast<T>(function != nullptr ? function(old, b, c) : old + b);
    return {old, memory != old};
  }
  const std::atomic_ref cell(memory);
  if (function == nullptr) return {cell.fetch_add(static_cast<T>(b)), static_cast<T>(b) != 0};
  T old = cell.load();
  for (;;) {
    const auto fresh = static_cast<T>(function(old, b, c));
    if (fresh == old) return {old, false};
    if (cell.compare_exchange_weak(old, fresh)) return {old, true};
  }
}

}  // namespace warpemu::emulator
