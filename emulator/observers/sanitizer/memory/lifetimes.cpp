#include "emulator/observers/sanitizer/memory/lifetimes.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace warpemu::emulator {
namespace {

constexpr std::size_t most_freed = std::size_t{1} << 16;

}  // namespace

Evidence CallSite::evidence(std::string what) const {
  if (module == nullptr) return {.what = what + " by the host", .host_stack = host.places()};
  return {.what = what + " by a thread", .module = module, .kernel = kernel, .stack = {site}};
}

bool operator<(const CallSite& a, const CallSite& b) {
  return std::tie(a.site.instruction, a.kernel, a.host) < std::tie(b.site.instruction, b.kernel, b.host);
}

const CallSite* Lifetimes::remember(CallSite site) {
  const std::scoped_lock lock(mutex_);
  return &*sites_.insert(std::move(site)).first;
}

void Lifetimes::begin(std::uint64_t address, std::uint64_t bytes, CallSite where) {
  const std::scoped_lock lock(mutex_);
  live_[address] = {address, bytes, &*sites_.insert(std::move(where)).first};
}

bool Lifetimes::is_live(std::uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  return live_.contains(address);
}

void Lifetimes::end(std::uint64_t address, CallSite where) {
  const std::scoped_lock lock(mutex_);
  if (freed_.size() == most_freed) freed_.pop_back();
  freed_.push_front(live_.extract(address).mapped());
  freed_.front().freed = &*sites_.insert(std::move(where)).first;
}

std::optional<Lifetime> Lifetimes::find_freed(std::uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::ranges::find_if(freed_, [&](const Lifetime& life) { return address - life.address < life.bytes; });
  return found != freed_.end() ? std::optional(*found) : std::nullopt;
}

std::vector<Lifetimes::Leak> Lifetimes::leaks() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Leak> leaks;
  std::map<const CallSite*, std::size_t> indices;
  for (const auto& [address, life] : live_) {
    const auto [entry, is_new] = indices.try_emplace(life.allocated, leaks.size());
    if (is_new) leaks.push_back({life.allocated});
    ++leaks[entry->second].count;
    leaks[entry->second].bytes += life.bytes;
  }
  return leaks;
}

}  // namespace warpemu::emulator
