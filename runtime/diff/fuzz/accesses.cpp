#include "runtime/diff/fuzz/accesses.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>

#include "runtime/diff/fuzz/program.hpp"

namespace warpemu::diff {
namespace {

constexpr auto commuting_atomics =
    std::to_array<std::string_view>({"add.u32", "add.s32", "add.u64", "min.s32", "min.s64", "max.u32", "max.s32",
                                     "max.u64", "max.s64", "or.b32", "or.b64", "xor.b32", "xor.b64"});
constexpr auto other_atomics = std::to_array<std::string_view>(
    {"exch.b32", "exch.b64", "cas.b16", "cas.b32", "cas.b64", "inc.u32", "dec.u32", "and.b32", "and.b64", "min.u32"});

unsigned width_of(std::string_view atomic) { return atomic.ends_with("16") ? 16 : atomic.ends_with("32") ? 32 : 64; }

}  // namespace

unsigned Accesses::new_row() { return 8 * Program::row_words * rows_++; }

std::string Accesses::random_offset(unsigned limit, unsigned alignment) {
  return fmt::format("and.b32 %t0, {}, {};\n", pool_register(dice_, 32), limit - alignment);
}

Accesses::Payload Accesses::payload(unsigned most_bytes) {
  const unsigned bits = dice_.one_of({8U, 16U, 32U, 32U, 64U});
  const char kind = dice_.one_of({'b', 'u', 's'});
  const unsigned register_bits = std::max(bits, dice_.one_of({16U, 32U, 64U}));
  const std::string first = pool_register(dice_, register_bits);
  const std::string second = pool_register(dice_, register_bits);
  if (second == first || bits / 4 > most_bytes || dice_.below(3) != 0) {
    return {fmt::format("{}{}", kind, bits), first, bits / 8};
  }
  return {fmt::format("v2.{}{}", kind, bits), fmt::format("{{{}, {}}}", first, second), bits / 4};
}

std::string Accesses::observe(const std::string& name, unsigned bits) {
  if (bits == 1) return fmt::format("@{} st.global.b8 [%out+{}], 1;", name, new_row());
  return fmt::format("st.global.b{} [%out+{}], {};", bits, new_row(), name);
}

std::string Accesses::reload() {
  const Payload loaded = payload(8);
  const std::string offset = random_offset(8 * Program::reach_words, loaded.bytes);
  return fmt::format("{}mad.wide.u32 %td0, %t0, 1, %in;\nld{}.{} {}, [%td0+{}];", offset,
                     dice_.one_of({"", ".global", ".global.nc"}), loaded.type, loaded.registers,
                     section_offset(8 * loaded.bytes));
}

std::string Accesses::use_stack() {
  const Payload moved = payload(16);
  std::string text = random_offset(32, moved.bytes) + "mov.u64 %td0, stack;\nmad.wide.u32 %td0, %t0, 1, %td0;\n";
  const bool is_generic = dice_.one_in(3);
  if (is_generic) text += "cvta.local.u64 %td0, %td0;\n";
  const std::string_view space = is_generic ? "" : ".local";
  return text + (dice_.one_in(2) ? fmt::format("st{}.{} [%td0], {};", space, moved.type, moved.registers)
                                 : fmt::format("ld{}.{} {}, [%td0];", space, moved.type, moved.registers));
}

std::string Accesses::use_atomics() {
  const unsigned row = new_row();
  if (dice_.one_in(2)) {
    const std::string_view operation = dice_.among(commuting_atomics);
    const std::string offset = random_offset(dice_.one_of({8U, 64U}), 8);
    return fmt::format("{}mad.wide.u32 %td0, %t0, 1, %rows;\nred.global.{} [%td0+{}], {};", offset, operation, row,
                       pool_register(dice_, width_of(operation)));
  }
  std::string text;
  const unsigned bits = width_of(dice_.among(other_atomics));
  for (unsigned made = 0; made < 2;) {
    const std::string_view operation = dice_.one_in(2) ? dice_.among(commuting_atomics) : dice_.among(other_atomics);
    if (width_of(operation) != bits) continue;
    const std::string result = pool_register(dice_, bits);
    text += fmt::format("atom.global.{} {}, [%out+{}], {}{};\n", operation, result, row,
                        operation.starts_with("cas") ? "0, " : "", pool_register(dice_, bits));
    ++made;
  }
  return text;
}

std::string Accesses::share() {
  constexpr unsigned tile_bytes = 16 * Program::threads_per_block;
  const auto point_into_tile = [&](unsigned alignment) {
    return random_offset(tile_bytes, alignment) + "mov.u32 %t1, tile;\nadd.u32 %t0, %t0, %t1;\n";
  };
  const std::string low = pool_register(dice_, 64);
  std::string text = fmt::format("st.shared.v2.b64 [%own], {{{}, {}}};\nbar.sync 0;\n", low, pool_register(dice_, 64));
  if (dice_.one_in(2)) {
    const std::string_view operation = dice_.among(commuting_atomics);
    text += point_into_tile(8);
    text +=
        fmt::format("red.shared.{} [%t0], {};\nbar.sync 0;\n", operation, pool_register(dice_, width_of(operation)));
  }
  const Payload loaded = payload(16);
  return text + point_into_tile(loaded.bytes) +
         fmt::format("ld.shared.{} {}, [%t0];\nbar.sync 0;", loaded.type, loaded.registers);
}

}  // namespace warpemu::diff
