// Defines every name in names.def. A call gets a weak definition that refuses, which a real one anywhere overrides.
//
// This file sees no declarations. Every call that is forwarded takes at most eleven integers or pointers, so one
// signature serves for all: the x86-64 calling convention lets a function pass on arguments that it was not given.
#include "runtime/cuda/exports/entry_points.hpp"

#include <cstdint>

#include "runtime/cuda/streams/default_stream.hpp"

#define WORDS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k
#define EXPORT extern "C" [[gnu::visibility("default")]]

namespace warpemu::cuda::untyped {
namespace {

using Word = std::uintptr_t;

template <class... Words>
Status in_own_stream(Status (*call)(Words...), Words... words) {
  const PerThreadDefault own_stream;
  return call(words...);
}

}  // namespace

#define CALL(name, since)                                                                              \
  EXPORT [[gnu::weak]] Status name(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word) { \
    return refuse_call(#name);                                                                         \
  }
#define ALIAS(name, since, target) \
  EXPORT Status name(WORDS) { return target(a, b, c, d, e, f, g, h, i, j, k); }
#define PER_THREAD(name, suffix) \
  EXPORT Status name##suffix(WORDS) { return in_own_stream(name, a, b, c, d, e, f, g, h, i, j, k); }
#include "runtime/cuda/exports/entry_table.inc"

}  // namespace warpemu::cuda::untyped

std::span<const warpemu::cuda::EntryPoint> warpemu::cuda::entry_points() { return untyped::entry_table; }
