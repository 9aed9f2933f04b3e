#include "emulator/model/least_time.hpp"

#include <algorithm>
#include <optional>

#include "emulator/observers/profiler/requests.hpp"
#include "isa/hardware.hpp"
#include "isa/table/fragments.hpp"

namespace warpemu::emulator {
namespace {

using isa::Type;
using isa::Unit;

/// Operations of one lane, of one tensor core's multiplier, or passes of shared memory.
class Work {
 public:
  double& operator[](Limit limit) { return amounts_[static_cast<std::size_t>(limit)]; }

 private:
  std::array<double, limit_names.size()> amounts_{};
};

double real(std::uint64_t count) { return static_cast<double>(count); }

/// Empty for what takes no lanes of any unit.
std::optional<Limit> lanes_for(const isa::Instruction& instruction, const isa::DeviceProfile& device) {
  const std::string_view name = instruction.form->mnemonic;
  switch (instruction.form->unit) {
    // From Volta on, the f32 units do the integer products.
    case Unit::integer:
      return device.architecture >= 70 && (name == "mul" || name == "mad") ? Limit::f32 : Limit::integer;
    case Unit::f16:
    case Unit::f32: return Limit::f32;
    case Unit::f64: return Limit::f64;
    case Unit::special_function: return Limit::special_function;
    case Unit::conversion:
      return std::ranges::any_of(instruction.modifiers.types, isa::is_float) ? Limit::special_function : Limit::integer;
    case Unit::warp:
    case Unit::load_store:
    case Unit::texture: return Limit::load_store;
    default: return std::nullopt;
  }
}

unsigned flops_of_lane(const isa::Instruction& instruction) {
  const Type type = instruction.modifiers.type();
  const std::string_view name = instruction.form->mnemonic;
  if (!isa::is_float(type)) return 0;
  const unsigned values = type == Type::f16x2 || type == Type::bf16x2 || type == Type::f32x2 ? 2 : 1;
  if (name == "fma" || name == "mad") return 2 * values;
  const bool computes = name == "add" || name == "sub" || name == "mul" || name == "div" || name == "rcp" ||
                        name == "sqrt" || instruction.form->unit == Unit::special_function;
  return computes ? values : 0;
}

/// One warp's share of the products of a matrix instruction; 0 for a fence or a wait.
double products_of(const isa::Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  const auto [m, n, k] = isa::shape_of(modifiers);
  double products = real(m) * n * k;
  if (isa::is_sparse(modifiers)) products /= 2;
  // Four warps share one `wgmma`, and the oldest `mma` makes four products at once.
  if (instruction.form->mnemonic == "wgmma") products /= 4;
  if (modifiers.has("m8n8k4") && modifiers.type() != Type::f64) products *= 4;
  return products;
}

void add_instruction(const isa::Instruction& instruction, const Counts& counts, bool is_issued,
                     const isa::DeviceProfile& device, Work& work, LeastTime& least) {
  const double warps = real(counts[Counter::warp_instructions]);
  if (warps == 0) return;
  least.flops += real(counts[Counter::enabled_threads]) * flops_of_lane(instruction);
  if (!is_issued) return;
  work[Limit::issue] += warps;
  const std::optional<Limit> unit = lanes_for(instruction, device);
  if (unit) work[*unit] += warps * warp_size;
  if (unit == Limit::integer) least.integer_operations += real(counts[Counter::enabled_threads]);
  if (instruction.form->unit != Unit::tensor) return;
  const double products = real(counts[Counter::enabled_threads]) / warp_size * products_of(instruction);
  if (products == 0) return;
  // Tensor cores are rated for f16, and take other types as fast as their bits come.
  const Type factor = isa::element_type(instruction.modifiers, 'a');
  work[Limit::tensor] += products * isa::bits_of(factor) / isa::bits_of(Type::f16);
  if (isa::is_float(factor)) least.flops += 2 * products;
}

/// What one multiprocessor does in a cycle.
Work rates_of(const isa::Hardware::Units& units) {
  Work rates;
  rates[Limit::issue] = units.issued_warps * units.instructions_per_issue;
  rates[Limit::integer] = units.integer_lanes;
  rates[Limit::f32] = units.f32_lanes;
  rates[Limit::f64] = units.f64_lanes;
  rates[Limit::special_function] = units.special_function_lanes;
  rates[Limit::load_store] = units.load_store_lanes;
  rates[Limit::tensor] = units.tensor_products;
  rates[Limit::shared_memory] = 1;
  return rates;
}

}  // namespace

double busy_multiprocessors(const KernelCounts& kernel, const isa::DeviceProfile& device) {
  return device.multiprocessors * real(kernel.blocks) / real(kernel.block_places);
}

LeastTime least_time(const KernelCounts& kernel, const isa::DeviceProfile& device) {
  LeastTime least;
  Work work;
  for (const FunctionCounts& function : kernel.functions) {
    for (std::size_t i = 0; i < function.instructions.size(); ++i) {
      add_instruction(function.source->body[i], function.instructions[i], function.is_issued[i], device, work, least);
    }
  }
  const double spilled_words = real(kernel.total.spill_bytes()) / sizeof(std::uint32_t);
  work[Limit::load_store] += spilled_words;
  work[Limit::shared_memory] = real(kernel.total[Counter::shared_passes]);

  const isa::Hardware& hardware = *device.hardware;
  const double hertz = device.clock_mhz * 1e6;
  const double busy = busy_multiprocessors(kernel, device);
  Work rates = rates_of(hardware.units);
  const auto seconds = [&](Limit limit) -> double& { return least.seconds_by_limit[static_cast<std::size_t>(limit)]; };
  for (std::size_t index = 0; index < limit_names.size(); ++index) {
    const auto limit = static_cast<Limit>(index);
    if (rates[limit] != 0) seconds(limit) = work[limit] / (rates[limit] * busy * hertz);
  }
  const Traffic& traffic = kernel.traffic;
  seconds(Limit::atomics) = std::max(real(traffic.atomics_in_series) * hardware.atomics.cycles_for_one_address,
                                     real(traffic.atomics) / hardware.atomics.distinct_per_cycle) /
                            hertz;
  seconds(Limit::l2) = real(traffic.l2.hits + traffic.l2.misses + traffic.l2_written_sectors) * sector_bytes /
                       (hardware.caches.l2_bytes_per_cycle * hertz);
  seconds(Limit::memory) = real(traffic.memory_sectors) * sector_bytes / hardware.memory.bytes_per_second();

  const auto longest = std::ranges::max_element(least.seconds_by_limit);
  least.binding = static_cast<Limit>(longest - least.seconds_by_limit.begin());
  least.seconds = *longest;
  return least;
}

double peak_operations(Limit unit, const isa::DeviceProfile& device) {
  return (unit == Limit::integer ? 1 : 2) * rates_of(device.hardware->units)[unit] * device.multiprocessors *
         device.clock_mhz * 1e6;
}

}  // namespace warpemu::emulator
