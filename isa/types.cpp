#include "isa/types.hpp"

#include <array>
#include <cstddef>

namespace warpemu::isa {
namespace {

struct TypeFacts {
  std::string_view name;
  TypeKind kind;
  unsigned bits;
};

using enum TypeKind;

// In the order of `Type`.
// clang-format off
constexpr auto type_facts = std::to_array<TypeFacts>({
    {"", none, 0}, {"pred", predicate, 1},
    {"b1", bits, 1}, {"b8", bits, 8}, {"b16", bits, 16}, {"b32", bits, 32}, {"b64", bits, 64}, {"b128", bits, 128},
    {"u2", unsigned_integer, 2}, {"u4", unsigned_integer, 4}, {"u8", unsigned_integer, 8},
    {"u16", unsigned_integer, 16}, {"u32", unsigned_integer, 32}, {"u64", unsigned_integer, 64},
    {"u16x2", unsigned_integer, 32},
    {"s2", signed_integer, 2}, {"s4", signed_integer, 4}, {"s8", signed_integer, 8},
    {"s16", signed_integer, 16}, {"s32", signed_integer, 32}, {"s64", signed_integer, 64},
    {"s16x2", signed_integer, 32},
    {"f16", floating, 16}, {"f16x2", floating, 32}, {"bf16", floating, 16}, {"bf16x2", floating, 32},
    {"tf32", floating, 32}, {"f32", floating, 32}, {"f32x2", floating, 64}, {"f64", floating, 64},
    {"e4m3", floating, 8}, {"e4m3x2", floating, 16}, {"e5m2", floating, 8}, {"e5m2x2", floating, 16},
    {"texref", opaque, 64}, {"samplerref", opaque, 64}, {"surfref", opaque, 64},
});
// clang-format on
static_assert(type_facts.size() == static_cast<std::size_t>(Type::surfref) + 1);

// In the order of `Space`.
constexpr auto space_names = std::to_array<std::string_view>(
    {"generic", "reg", "global", "const", "shared", "shared::cluster", "local", "param", "tex"});
static_assert(space_names.size() == static_cast<std::size_t>(Space::tex) + 1);

}  // namespace

TypeKind kind_of(Type type) { return type_facts[static_cast<std::size_t>(type)].kind; }
unsigned bits_of(Type type) { return type_facts[static_cast<std::size_t>(type)].bits; }
std::string_view name_of(Type type) { return type_facts[static_cast<std::size_t>(type)].name; }

std::optional<Type> type_named(std::string_view name) {
  for (std::size_t i = 1; i < type_facts.size(); ++i) {
    if (type_facts[i].name == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

std::string_view name_of(Space space) { return space_names[static_cast<std::size_t>(space)]; }

std::optional<Space> space_named(std::string_view name) {
  if (name == "shared::cta") return Space::shared;
  if (name == "param::entry" || name == "param::func") return Space::param;
  for (std::size_t i = 1; i < space_names.size(); ++i) {
    if (space_names[i] == name) return static_cast<Space>(i);
  }
  return std::nullopt;
}

}  // namespace warpemu::isa
