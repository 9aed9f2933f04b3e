// How a failure inside the library becomes a CUDA status. No exception leaves the library.
#pragma once

#include <cstddef>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "runtime/cuda/api/types.hpp"

namespace warpemu::emulator {
class Fault;
}

namespace warpemu::cuda {

/// Ends the call with a status, as a rule silently: programs provoke these errors on purpose.
struct Refusal : std::exception {
  explicit Refusal(Status cause, std::string why = {}) : status(cause), reason(std::move(why)) {}

  Status status;
  /// Reported, unless it is empty.
  std::string reason;
};

inline void require(bool condition, Status otherwise = Status::invalid_value) {
  if (!condition) throw Refusal(otherwise);
}

/// Passes on the failure of another call.
inline void check(Status status) { require(status == Status::success, status); }

/// What a caller points to, for a parameter or a result.
template <class T>
[[nodiscard]] T& at(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

template <class T>
[[nodiscard]] std::span<T> at(T* items, std::size_t count) {
  require(items != nullptr || count == 0);
  return {items, count};
}

/// For a result that the caller need not ask for.
template <class T>
void offer(T* result, std::type_identity_t<T> value) {
  if (result != nullptr) *result = value;
}

/// `a * b + c` of a caller's sizes.
[[nodiscard]] inline std::size_t multiply_add(std::size_t a, std::size_t b, std::size_t c = 0) {
  std::size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result));
  return result;
}

/// Programs repeat their mistakes in loops, so the same text is not reported twice.
void report_once(std::string_view text) noexcept;

/// Ends the call with a status that alone would not tell a user what is wrong.
[[noreturn]] void refuse_loudly(Status status, std::string_view reason);

/// What a GPU returns after such a fault.
[[nodiscard]] Status status_of(const emulator::Fault& fault) noexcept;

/// Only inside a `catch` block. Reports what the status would leave unsaid.
[[nodiscard]] Status status_of_current_exception() noexcept;

template <class Body>
Status guarded(const Body& body) noexcept {
  try {
    body();
    return Status::success;
  } catch (...) {
    return status_of_current_exception();
  }
}

}  // namespace warpemu::cuda
