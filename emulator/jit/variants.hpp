// The compiled forms of one kernel, one for each shape of block, and when to make them.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "emulator/jit/code.hpp"
#include "emulator/jit/compiler.hpp"
#include "emulator/jit/emission/emit.hpp"

namespace warpemu::emulator::jit {

struct Compiled {
  Compiled(std::string_view image, Legend sites) : code(image), legend(std::move(sites)) {}

  Code code;
  Legend legend;
};

/// Any thread may use it.
class Variants {
 public:
  explicit Variants(const Executable& executable) : executable_(executable) {}

  /// Null until it has been compiled. It lives as long as this does.
  [[nodiscard]] const Compiled* find(const isa::Extent& block) const;
  /// Null for a kernel that is too large. Throws `std::runtime_error`.
  [[nodiscard]] const Compiled* compile_now(const isa::Extent& block);
  /// Counts steps that the interpreter has run, and has the kernel compiled in the background once it seems worth it.
  /// `steps_ahead` estimates what is left of the launch.
  void note_work(const isa::Extent& block, std::uint64_t steps, double steps_ahead);

 private:
  /// Work in the background shares it, and so needs nothing else to stay alive.
  struct Variant {
    void finish(std::string_view image);
    void compile_quietly();

    std::atomic<const Compiled*> compiled = nullptr;
    std::atomic<std::uint64_t> steps = 0;
    /// How many times it has been handed to the background: first for idle time, then urgently.
    std::atomic<unsigned> requests = 0;

    std::mutex mutex;
    bool is_emitted = false;
    std::shared_ptr<const Emitted> emitted;
    std::unique_ptr<const Compiled> owned;
  };

  [[nodiscard]] std::shared_ptr<Variant> variant_for(const isa::Extent& block);
  /// Emits the variant, and looks in the cache. Returns what is still to be compiled, if anything.
  std::shared_ptr<const Emitted> prepare(Variant& variant, const isa::Extent& block) const;

  const Executable& executable_;
  mutable std::mutex mutex_;
  std::map<isa::Extent, std::shared_ptr<Variant>> variants_;
  /// Until a kernel has done some work in all, nothing is counted by shape, and no lock is taken.
  std::atomic<std::uint64_t> cold_steps_ = 0;
  std::atomic<bool> has_variants_ = false;
};

}  // namespace warpemu::emulator::jit
