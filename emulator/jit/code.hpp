// Machine code in executable memory.
#pragma once

#include <cstddef>
#include <string_view>

#include "emulator/jit/interface.hpp"

namespace warpemu::emulator::jit {

class Code {
 public:
  /// `image` runs at any address, and starts with its entry. Throws `std::system_error`.
  explicit Code(std::string_view image);
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;
  ~Code();

  [[nodiscard]] CompiledKernel entry() const { return reinterpret_cast<CompiledKernel>(pages_); }

 private:
  void* pages_;
  std::size_t bytes_;
};

}  // namespace warpemu::emulator::jit
