// What the API throws. `what()` is always a complete message for a user, without a final newline.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

#include <warpemu/export.hpp>
#include <warpemu/launch.hpp>

namespace warpemu {

class WARPEMU_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller asked for something that makes no sense: a bad option, shape, argument, name or file.
class WARPEMU_API InputError : public Error {
 public:
  using Error::Error;
};

/// A module is not valid PTX for the device. `what()` holds every diagnostic, as `FILE:LINE:COL: error: …`.
class WARPEMU_API PtxError : public InputError {
 public:
  using InputError::InputError;
};

/// The device, or the host behind it, has no room for an allocation.
class WARPEMU_API OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// Why a launch stopped, and where. Later releases may add kinds and fields.
struct Fault {
  enum class Kind : std::uint8_t {
    illegal_address,  ///< Out of bounds, freed, never allocated, or read-only.
    misaligned_address,
    illegal_instruction,  ///< An operand that the instruction cannot take, such as a call through a wild pointer.
    trap,
    assertion,
    stack_overflow,
    deadlock,
    timeout,
    interrupted,
    unsupported,  ///< Valid PTX that warpemu does not run.
    out_of_memory,
    uncorrectable_ecc,  ///< More bits of a word had flipped than ECC can correct.
  };

  Kind kind = Kind::trap;
  std::string kernel;
  Dim3 block{0, 0, 0};
  Dim3 thread{0, 0, 0};
  unsigned ptx_line = 0;
  /// From `.loc`; empty and zero where the module has none.
  std::string source_file;
  unsigned source_line = 0;
};

/// A launch stopped before its end. `what()` starts with `FILE:LINE:COL: error: `.
class WARPEMU_API KernelFault : public Error {
 public:
  KernelFault(const std::string& report, Fault fault) : Error(report), fault_(std::move(fault)) {}

  [[nodiscard]] const Fault& fault() const noexcept { return fault_; }

 private:
  Fault fault_;
};

}  // namespace warpemu
