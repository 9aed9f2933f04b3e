// Turns a function that returns a Status, ours or the driver's, into an exported call of the Runtime API.
//
// The call takes the function's own parameters, except as `Argument` says below. It first makes a context current,
// lets no exception out, and keeps a failure as the thread's last error.
#pragma once

#include <concepts>
#include <cstddef>
#include <tuple>

#include "runtime/cudart/context.hpp"
#include "runtime/cudart/registry.hpp"

namespace warpemu::cudart {

/// How the names of one function differ.
enum Variant : unsigned {
  plain = 0,
  /// The call needs no context, and must not create one.
  without_context = 1,
  /// Stream 0 is the calling thread's own, not the legacy stream.
  per_thread = 2,
  /// A copy or a fill without `Async` in its name.
  blocking = 4,
};

/// As a last parameter, which callers do not pass: what stream 0 means to the caller.
struct DefaultStream {
  [[nodiscard]] StreamHandle resolve(StreamHandle stream) const {
    return is_per_thread && stream == StreamHandle::implicit ? StreamHandle::per_thread : stream;
  }

  bool is_per_thread;
};

/// As a last parameter: when a copy or a fill happens. Callers of an `Async` name pass a stream, the others nothing.
struct Order {
  /// Calls the one of the driver's three forms that fits.
  template <auto Blocking, auto BlockingPerThread, auto Async>
  [[nodiscard]] Status call(auto... arguments) const {
    if (!blocks) return Async(arguments..., stream);
    return (stream == StreamHandle::per_thread ? BlockingPerThread : Blocking)(arguments...);
  }

  StreamHandle stream;
  bool blocks;
};

/// An empty parameter takes neither a register nor stack, so callers need not know of it.
struct Absent {};

/// What callers pass for a parameter of type `T`, and how it becomes a `T`.
template <class T, unsigned How>
struct Argument {
  using Passed = T;
  static T from(T value) { return value; }
};

template <unsigned How>
struct Argument<FunctionHandle, How> {
  using Passed = const void*;
  static FunctionHandle from(const void* address) { return find_kernel(address); }
};

template <unsigned How>
struct Argument<DefaultStream, How> {
  using Passed = Absent;
  static DefaultStream from(Absent) { return {(How & per_thread) != 0}; }
};

template <unsigned How>
struct Argument<StreamHandle, How> {
  using Passed = StreamHandle;
  static StreamHandle from(StreamHandle stream) { return Argument<DefaultStream, How>::from({}).resolve(stream); }
};

template <unsigned How>
struct Argument<Order, How> {
  using Passed = std::conditional_t<(How & blocking) != 0, Absent, StreamHandle>;
  static Order from(StreamHandle stream) { return {Argument<StreamHandle, How>::from(stream), false}; }
  static Order from(Absent) { return {Argument<StreamHandle, How>::from(StreamHandle::implicit), true}; }
};

template <unsigned How, class... Parameters>
struct Entry {
  template <std::size_t Index>
  using Passed = std::tuple_element_t<(Index < sizeof...(Parameters) ? Index : sizeof...(Parameters)),
                                      std::tuple<typename Argument<Parameters, How>::Passed..., Absent>>;

  [[gnu::always_inline]] static Status enter(Status (*function)(Parameters...),
                                             typename Argument<Parameters, How>::Passed... arguments,
                                             std::same_as<Absent> auto...) noexcept {
    try {
      (How & without_context) != 0 ? initialise() : require_context();
      return remember(function(Argument<Parameters, How>::from(arguments)...));
    } catch (...) {
      return remember(status_of_current_exception());
    }
  }
};

template <unsigned How, class... Parameters>
Entry<How, Parameters...> entry_of(Status (*function)(Parameters...));

}  // namespace warpemu::cudart

#define EXPORTED extern "C" [[gnu::visibility("default")]]

// A C function cannot be a template, so each has the ten parameters of the longest, and those left over are absent.
#define EXPORT_AS(name, function, how)                                                                  \
  using Entry_##name = decltype(entry_of<(how)>(function));                                             \
  EXPORTED Status name(Entry_##name::Passed<0> a, Entry_##name::Passed<1> b, Entry_##name::Passed<2> c, \
                       Entry_##name::Passed<3> d, Entry_##name::Passed<4> e, Entry_##name::Passed<5> f, \
                       Entry_##name::Passed<6> g, Entry_##name::Passed<7> h, Entry_##name::Passed<8> i, \
                       Entry_##name::Passed<9> j) noexcept {                                            \
    return Entry_##name::enter(function, a, b, c, d, e, f, g, h, i, j);                                 \
  }                                                                                                     \
  static_assert(true, "takes the semicolon")

#define EXPORT(name, function) EXPORT_AS(name, function, plain)

#define EXPORT_WITHOUT_CONTEXT(name, function) EXPORT_AS(name, function, without_context)

/// Also the name that programs built with `--default-stream per-thread` call.
#define EXPORT_STREAMED(name, function) \
  EXPORT(name, function);               \
  EXPORT_AS(name##_ptsz, function, per_thread)

/// The two blocking names of a function that takes an `Order`.
#define EXPORT_BLOCKING(name, function) \
  EXPORT_AS(name, function, blocking);  \
  EXPORT_AS(name##_ptds, function, blocking | per_thread)

/// All four names of a function that takes an `Order`.
#define EXPORT_TRANSFER(name, function) \
  EXPORT_BLOCKING(name, function);      \
  EXPORT_STREAMED(name##Async, function)
