#include "emulator/jit/variants.hpp"

#include <exception>
#include <utility>

#include "emulator/jit/cache.hpp"

namespace warpemu::emulator::jit {
namespace {

/// In steps of the interpreter, which take some 3 ns: a part for any kernel, and one for each of its own steps.
struct Cost {
  [[nodiscard]] double of(const Executable& executable) const {
    std::size_t steps = 0;
    for (const Routine& routine : executable.routines) steps += routine.steps.size();
    return fixed + per_step * static_cast<double>(steps);
  }

  double fixed;
  double per_step;
};

/// Emitting a kernel and looking in the cache holds a worker up for about a tenth of this.
constexpr Cost worth_emitting{1e6, 2e4};
constexpr Cost compiling{1.2e7, 1.3e5};
/// Compiling takes time from the workers only when the launch at hand will repay it, or when it adds little to the
/// past.
constexpr double repaid_by = 2;
constexpr double dwarfed_by = 10;

}  // namespace

/// Without an image, the kernel stays with the interpreter.
void Variants::Variant::finish(std::string_view image) {
  if (!emitted) return;
  if (!image.empty()) owned = std::make_unique<Compiled>(image, emitted->legend);
  compiled = owned.get();
  emitted.reset();
}

/// A failure leaves the kernel to the interpreter.
void Variants::Variant::compile_quietly() {
  std::unique_lock lock(mutex);
  const std::shared_ptr<const Emitted> source = emitted;
  lock.unlock();
  try {
    if (source == nullptr) return;
    const std::string image = compile(source->text);
    lock.lock();
    finish(image);
  } catch (const std::exception&) {
    requests = 2;
  }
}

std::shared_ptr<Variants::Variant> Variants::variant_for(const isa::Extent& block) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Variant>& variant = variants_[block];
  if (variant == nullptr) variant = std::make_shared<Variant>();
  has_variants_ = true;
  return variant;
}

const Compiled* Variants::find(const isa::Extent& block) const {
  if (!has_variants_) return nullptr;
  const std::scoped_lock lock(mutex_);
  const auto found = variants_.find(block);
  return found != variants_.end() ? found->second->compiled.load() : nullptr;
}

std::shared_ptr<const Emitted> Variants::prepare(Variant& variant, const isa::Extent& block) const {
  if (!variant.is_emitted) {
    if (std::optional<Emitted> emitted = emit_kernel(executable_, block))
      variant.emitted = std::make_shared<Emitted>(std::move(*emitted));
    variant.is_emitted = true;
    const std::optional<std::string> image = variant.emitted ? find_in_cache(variant.emitted->text) : std::nullopt;
    if (image) variant.finish(*image);
  }
  return variant.emitted;
}

const Compiled* Variants::compile_now(const isa::Extent& block) {
  const std::shared_ptr<Variant> variant = variant_for(block);
  const std::scoped_lock lock(variant->mutex);
  if (const std::shared_ptr<const Emitted> source = prepare(*variant, block)) variant->finish(compile(source->text));
  return variant->compiled;
}

void Variants::note_work(const isa::Extent& block, std::uint64_t steps, double steps_ahead) {
  if (!has_variants_ && static_cast<double>(cold_steps_ += steps) < worth_emitting.fixed / 2) return;
  const std::shared_ptr<Variant> variant = variant_for(block);
  const auto done = static_cast<double>(variant->steps += steps);
  unsigned requests = variant->requests;
  if (requests == 2) return;
  const double cost = compiling.of(executable_);
  const bool is_urgent = steps_ahead > repaid_by * cost || done > dwarfed_by * cost;
  const unsigned wanted = is_urgent ? 2 : done + steps_ahead > worth_emitting.of(executable_) ? 1 : 0;
  if (wanted <= requests || !compiler_path() || !variant->requests.compare_exchange_strong(requests, wanted)) return;
  try {
    const std::scoped_lock lock(variant->mutex);
    if (prepare(*variant, block) == nullptr) return;
    in_background(is_urgent ? Urgency::urgent : Urgency::idle, [weak = std::weak_ptr(variant)] {
      if (const std::shared_ptr<Variant> alive = weak.lock()) alive->compile_quietly();
    });
  } catch (const std::exception&) {
    variant->requests = 2;
  }
}

}  // namespace warpemu::emulator::jit
