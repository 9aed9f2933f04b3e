// Loaded PTX.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <warpemu/buffer.hpp>
#include <warpemu/export.hpp>

namespace warpemu {

struct Parameter {
  std::string name;
  /// As PTX spells it, without the dot: `f32`. For an array, the type of its elements.
  std::string type;
  bool is_array = false;
  /// Its place among the kernel's packed arguments, in bytes.
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// What a kernel needs, with the functions that it calls. Registers and spills are warpemu's own allocation, and only
/// an estimate of a GPU compiler's.
struct Resources {
  /// 32-bit registers a thread, in the function that needs most.
  unsigned registers = 0;
  /// Bytes a thread that did not fit in its registers, in the function that spills most.
  std::size_t spill_bytes = 0;
  /// Local memory a thread, in the kernel's own frame.
  std::size_t local_bytes = 0;
  /// Static shared memory a block.
  std::size_t shared_bytes = 0;
};

/// An entry of a module, which it keeps loaded.
class WARPEMU_API Kernel {
 public:
  [[nodiscard]] const std::string& name() const noexcept;
  [[nodiscard]] const std::vector<Parameter>& parameters() const noexcept;
  /// Throws `KernelFault` when the kernel needs something that warpemu does not support.
  [[nodiscard]] Resources resources() const;

 private:
  friend struct internal::Access;
  struct State;
  explicit Kernel(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

/// Copies of a `Module` share it, and its variables.
class WARPEMU_API Module {
 public:
  /// In the order of the text.
  [[nodiscard]] std::vector<Kernel> kernels() const;
  /// By its name in PTX, or as much of its C++ name as tells it apart. Throws `InputError`, with the choices.
  [[nodiscard]] Kernel kernel(std::string_view name) const;
  /// A `.global` or `.const` variable. Throws `InputError` when there is none of that name.
  [[nodiscard]] Buffer variable(std::string_view name) const;
  /// What the front end warned of, as text for a user; empty as a rule.
  [[nodiscard]] const std::string& warnings() const noexcept;

 private:
  friend struct internal::Access;
  struct State;
  explicit Module(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

}  // namespace warpemu
