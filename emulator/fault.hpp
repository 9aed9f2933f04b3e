// Why a launch stopped, and where.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "isa/module.hpp"

namespace warpemu::emulator {

enum class FaultKind : std::uint8_t {
  illegal_address,
  misaligned_address,
  illegal_instruction,
  trap,
  assertion,
  stack_overflow,
  deadlock,
  timeout,
  interrupted,
  unsupported,
  out_of_memory,
  uncorrectable_ecc,
};

/// Thrown by whatever a warp is doing. The interpreter, which knows where that is, turns it into a `Fault`.
class Trap : public std::exception {
 public:
  Trap(FaultKind why, unsigned which_lane, std::string text) : kind(why), lane(which_lane), message(std::move(text)) {}

  [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }

  FaultKind kind;
  unsigned lane;
  std::string message;
};

/// An instruction of a module.
struct Site {
  const isa::Function* function = nullptr;
  /// Null before the function's first instruction and after its last.
  const isa::Instruction* instruction = nullptr;
};

struct ThreadId {
  isa::Extent block{};
  isa::Extent thread{};
};

/// A further line of a report, such as who else waits where.
struct Note {
  /// Keeps the site alive. Null for a note about no place in particular.
  std::shared_ptr<const isa::Module> module;
  Site site;
  std::string text;
};

class Fault : public std::exception {
 public:
  Fault(FaultKind why, std::string text) : kind(why), message(std::move(text)) {}

  [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }

  FaultKind kind;
  std::string message;
  /// Keeps `kernel` and the sites alive. Null when a copy failed.
  std::shared_ptr<const isa::Module> module;
  const isa::Function* kernel = nullptr;
  /// Empty when the kernel was refused before it ran.
  std::optional<ThreadId> thread;
  /// Where it happened, and then the calls that led there, innermost first.
  std::vector<Site> stack;
  std::vector<Note> notes;
};

}  // namespace warpemu::emulator
