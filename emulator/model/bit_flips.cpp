#include "emulator/model/bit_flips.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <unordered_set>

#include <fmt/core.h>

#include "emulator/environment.hpp"
#include "emulator/interpreter/state.hpp"
#include "emulator/launch.hpp"
#include "emulator/wording.hpp"

namespace warpemu::emulator {
namespace {

constexpr std::uint64_t word_bytes = 8;
constexpr std::uint64_t most_strikes_shown = 8;

/// Not the emulator's own bookkeeping, nor the heap, whose blocks come in an order that threads decide.
bool can_be_struck(const Allocation& allocation) {
  const bool is_users = allocation.kind == Allocation::Kind::buffer || allocation.kind == Allocation::Kind::variable;
  return is_users && allocation.size != 0 && allocation.name != ParameterBuffers::allocation_name &&
         allocation.name != grid_barrier_name;
}

/// Those at its ends may be only partly its own.
std::uint64_t words_of(const Allocation& allocation) {
  return (allocation.address % word_bytes + allocation.size + word_bytes - 1) / word_bytes;
}

/// The bits of the word at `word` that lie in a range which overlaps it.
std::uint64_t bits_in_range(std::uint64_t word, std::uint64_t address, std::uint64_t bytes) {
  const std::uint64_t first = std::max(word, address) - word;
  const std::uint64_t count = std::min(word + word_bytes, address + bytes) - word - first;
  return ~std::uint64_t{0} >> (64 - 8 * count) << (8 * first);
}

std::string name_bits(std::uint64_t bits) {
  const int highest = 63 - std::countl_zero(bits);
  return std::has_single_bit(bits) ? fmt::format("bit {}", highest)
                                   : fmt::format("bits {} and {}", std::countr_zero(bits), highest);
}

std::string uncorrectable(const GlobalMemory& memory, std::uint64_t word) {
  return "uncorrectable ECC error: two bits have flipped in the word " + memory.describe(word, 1);
}

}  // namespace

void BitFlips::on_allocate(const Allocation& allocation) {
  if (!can_be_struck(allocation)) return;
  const std::scoped_lock lock(mutex_);
  serials_[&allocation] = allocations_;
  targets_[allocations_++] = &allocation;
}

void BitFlips::on_release(const Allocation& allocation) {
  const std::scoped_lock lock(mutex_);
  const auto serial = serials_.extract(&allocation);
  if (!serial) return;
  targets_.erase(serial.mapped());
  write(allocation.address, allocation.size);
}

void BitFlips::on_work_submit(const WorkEvent& work) {
  if (work.launch == nullptr || work.parent != 0) return;
  const std::scoped_lock lock(mutex_);
  queued_[work.id] = {++launches_, allocations_};
}

void BitFlips::on_work_start(const WorkEvent& work) {
  std::unique_lock lock(mutex_);
  const auto exposure = queued_.extract(work.id);
  if (!exposure || work.is_after_fault) return;
  const std::vector<Strike> strikes = strike(exposure.mapped());
  lock.unlock();
  std::string lines;
  for (const Strike& strike : strikes) {
    lines += fmt::format("  before launch {}: {} of the word {}\n", exposure.mapped().launch, name_bits(strike.bits),
                         work.launch->environment->memory().describe(strike.word, 1));
  }
  lock.lock();
  first_strikes_ += lines;
}

/// Every word is as likely as any other. Only the generator's own numbers are used, which are the same everywhere.
std::vector<BitFlips::Strike> BitFlips::strike(const Exposure& exposure) {
  // By the end of each, were they laid side by side.
  using Target = std::pair<std::uint64_t, const Allocation*>;
  std::vector<Target> row;
  std::uint64_t words = 0;
  for (const auto& [serial, allocation] : targets_) {
    if (serial < exposure.allocations) row.emplace_back(words += words_of(*allocation), allocation);
  }
  std::seed_seq seeds{plan_.seed, plan_.seed >> 32, exposure.launch};
  std::mt19937_64 random(seeds);
  std::vector<Strike> shown;
  // Floyd's way of drawing distinct numbers.
  std::unordered_set<std::uint64_t> drawn;
  for (std::uint64_t last = words - std::min(words, plan_.words_per_launch); last < words; ++last) {
    const std::uint64_t draw = random() % (last + 1);
    const std::uint64_t word = *drawn.insert(drawn.contains(draw) ? last : draw).first;
    const auto [end, allocation] = *std::ranges::upper_bound(row, word, {}, &Target::first);
    const Strike strike = flip(*allocation, words_of(*allocation) - (end - word), random);
    if (++struck_ <= most_strikes_shown) shown.push_back(strike);
  }
  return shown;
}

BitFlips::Strike BitFlips::flip(const Allocation& allocation, std::uint64_t index, std::mt19937_64& random) {
  Strike strike{.word = (allocation.address / word_bytes + index) * word_bytes};
  const std::uint64_t allocated = bits_in_range(strike.word, allocation.address, allocation.size);
  while (static_cast<unsigned>(std::popcount(strike.bits)) < plan_.bits_per_word)
    strike.bits |= std::uint64_t{1} << random() % 64 & allocated;
  if (plan_.has_ecc) {
    // Older damage counts as scrubbed, so that single bits never add up to a fault.
    damage_[strike.word] = strike.bits;
    return strike;
  }
  for (std::uint64_t byte = 0; byte < word_bytes; ++byte) {
    const auto bits = static_cast<std::uint8_t>(strike.bits >> (8 * byte));
    if (bits == 0) continue;
    // Another stream's kernel may be running.
    std::atomic_ref(reinterpret_cast<std::uint8_t&>(allocation.host[strike.word + byte - allocation.address])) ^= bits;
  }
  return strike;
}

std::optional<std::uint64_t> BitFlips::read(std::uint64_t address, std::uint64_t bytes) {
  auto word = damage_.lower_bound(address / word_bytes * word_bytes);
  for (; word != damage_.end() && word->first < address + bytes; word = damage_.erase(word)) {
    if (!std::has_single_bit(word->second)) {
      ++uncorrectable_;
      return damage_.extract(word).key();
    }
    ++corrected_;
  }
  return std::nullopt;
}

void BitFlips::write(std::uint64_t address, std::uint64_t bytes) {
  auto word = damage_.lower_bound(address / word_bytes * word_bytes);
  while (word != damage_.end() && word->first < address + bytes) {
    word->second &= ~bits_in_range(word->first, address, bytes);
    word = word->second == 0 ? damage_.erase(word) : std::next(word);
  }
}

/// One look-up settles nearly every warp's access.
bool BitFlips::is_near_damage(LaneMask lanes, const AccessEvent& access) const {
  std::uint64_t lowest = ~std::uint64_t{0};
  std::uint64_t highest = 0;
  for (const unsigned lane : EachLane(lanes)) {
    lowest = std::min(lowest, access.addresses[lane]);
    highest = std::max(highest, access.addresses[lane]);
  }
  const auto next = damage_.lower_bound(lowest / word_bytes * word_bytes);
  return next != damage_.end() && (next->first <= highest || next->first - highest < access.bytes);
}

void BitFlips::on_access(const WarpEvent& where, const AccessEvent& access) {
  const bool may_be_global = access.space == isa::Space::global || access.space == isa::Space::generic;
  if (!may_be_global || access.bytes == 0) return;
  std::unique_lock lock(mutex_);
  if (damage_.empty() || !is_near_damage(where.lanes, access)) return;
  for (const unsigned lane : EachLane(where.lanes)) {
    if (access.kind == AccessKind::store) {
      write(access.addresses[lane], access.bytes);
    } else if (const std::optional<std::uint64_t> word = read(access.addresses[lane], access.bytes)) {
      lock.unlock();
      throw Trap(FaultKind::uncorrectable_ecc, lane, uncorrectable(where.launch.environment->memory(), *word));
    }
  }
}

void BitFlips::on_copy(const CopyEvent& copy) {
  std::unique_lock lock(mutex_);
  if (const std::optional<std::uint64_t> word = copy.from != 0 ? read(copy.from, copy.bytes) : std::nullopt) {
    lock.unlock();
    throw Fault(FaultKind::uncorrectable_ecc, uncorrectable(copy.memory, *word));
  }
  if (copy.to != 0) write(copy.to, copy.bytes);
}

std::string BitFlips::summary() const {
  const std::scoped_lock lock(mutex_);
  if (struck_ == 0) return "warpemu: flipped no bits: no launch found any device memory to strike\n";
  std::string text = fmt::format("warpemu: flipped {} in {}, ", plan_.bits_per_word == 1 ? "a bit" : "two bits",
                                 counted(struck_, "word"));
  text += plan_.has_ecc ? fmt::format("with ECC: {} corrected, {} uncorrectable, {} overwritten or not read\n",
                                      corrected_, uncorrectable_, struck_ - corrected_ - uncorrectable_)
                        : "without ECC\n";
  text += first_strikes_;
  if (struck_ > most_strikes_shown) text += fmt::format("  and {} more\n", struck_ - most_strikes_shown);
  return text;
}

}  // namespace warpemu::emulator
