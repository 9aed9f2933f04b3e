// The rows of the instruction table, and the notation that they are written in.
//
// A form reads like its line in the PTX manual, and `where` says what its names stand for:
//
//     .syntax = "mad{.rnd}{.ftz}.type d, a, b, c"      .where = ".type = .f32 .f64; c: register"
//
// Modifiers
//     .word            must be written              (.hi|.lo)   one of these
//     {.word}          may be written               {.hi|.lo}   at most one of these
//     {.xorsign.abs}   both or neither              .name       one of the words that `.name = ...` lists
//   A list may hold other names, and runs of words such as `.m64n<8..256/8>k16`. `.rnd`, `.irnd`, `.scope` and a few
//   more are known everywhere: see `common_where` in isa/table/pattern.cpp.
//   PTX lets modifiers come in any order, except that types, state spaces and layouts each keep theirs.
//
// Operands
//     d                the result, when it comes first; so are `p`, a predicate, and `_`, which must be just that
//     a                any other name: a register or a constant, of the first type among the modifiers
//     d|p   d{|p}      with a second result, a predicate         a{, c}    c may be left out
//     {!}c             a predicate that may be negated           {-}a      a source that may be negated
//     a.sel  a{.sel}   with a selector out of `.sel = .b0 .h[0-1][0-1]`; brackets give a range of digits
//     [a]   [a, c]     an address, and what follows it           (a)       a list in parentheses
//     ...              any operands and further modifiers, for what the table only names
//   A clause `a, b: TRAITS` in `where` changes that. The traits are:
//     u32  .atype      its type: a fixed one, or the one written for `.atype`
//     wide             twice as wide as that type
//     wider            its register may be wider than its type, as in `ld`, `st` and `cvt`
//     register         never a constant
//     constant         never a register; numbers such as `4 8 16`, `0..255` or `24..256/8` limit a constant's value
//     sink             may be `_`
//     x4  vector       a vector of four; a vector as long as `.v2`, `.v4` or `.v8` says, or else a scalar
//     x.dim  x.dim-2   a vector as long as the number in the word written for `.dim`, or two shorter
//     padded           the vector may be padded to two or four elements; a single element may lack its braces
//     layered          the vector's first element is a `u32`
//     parts  fragment  the pieces that `mov` packs; a lane's share of the matrix of that name
//     if .word         it is there exactly when that modifier is
//     special  symbol  may be a special register; may be the address of a variable or function
//     pointer          an integer of 32 or 64 bits
//     label  targets   a label; a `.branchtargets` list
//     global  shared   the state space of an address; otherwise the spaces among the modifiers apply in turn
//
// Needs
//     "ptx 7.0 sm_80; .rm|.rp: sm_20; .shared .u64: ptx 2.0; c: ptx 8.2; until ptx 6.4 sm_70"
//   The least `.version` and `.target`; either may be left out. A clause with a colon holds when all its words are
//   written (`.a|.b` is either) and its operands are present. `generic` holds when no space is written. `sm_90a`
//   is that architecture alone. `until` marks what was removed from modules that reach both that version and that
//   target.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "isa/computation.hpp"

namespace warpemu::isa {

struct Instruction;

/// How the lanes of a warp relate while they run a form that has a computation.
enum class Cooperation : std::uint8_t {
  /// Each lane's results depend on its own sources alone.
  none,
  /// The lanes that are active together exchange values: `shfl` and `vote` without `.sync`, `mma`.
  active_lanes,
  /// The last operand is a member mask: its lanes wait for each other, from any branch, and then exchange values.
  member_mask,
};

/// The part of a multiprocessor that runs a form.
enum class Unit : std::uint8_t {
  integer,
  f16,
  f32,
  f64,
  special_function,
  conversion,
  warp,
  load_store,
  texture,
  tensor,
  control,
};

/// One way to write an instruction. When several fit, the first is taken.
struct Form {
  using Selector = Computation (*)(const Instruction& instruction);
  using Objection = std::string_view (*)(const Instruction& instruction);

  // Under a `constexpr` constructor, g++ 12 cannot make a constant list of forms.
  consteval Form(std::string_view syntax, std::string_view where, std::string_view needs, Unit unit,
                 Selector select = nullptr, Cooperation cooperation = Cooperation::none)
      : syntax(syntax),
        where(where),
        needs(needs),
        mnemonic(syntax.substr(0, syntax.find_first_of(" .{("))),
        unit(unit),
        select(select),
        cooperation(cooperation) {}

  [[nodiscard]] consteval Form reading_carry() const {
    Form form = *this;
    form.reads_carry = true;
    return form;
  }

  [[nodiscard]] consteval Form unless(Objection rule) const {
    Form form = *this;
    form.objection = rule;
    return form;
  }

  std::string_view syntax;
  std::string_view where;
  std::string_view needs;
  /// The first word alone: `cp` for `cp.async.bulk`.
  std::string_view mnemonic;
  Unit unit;
  /// Chooses what an instruction of this form computes. Null for forms that act on memory, control flow or the
  /// machine: an engine knows those by their mnemonic.
  Selector select;
  Cooperation cooperation;
  /// Whether the carry flag is a source. It is a result wherever the instruction has `.cc`.
  bool reads_carry = false;
  /// A rule that the notation cannot express: says what is wrong with an instruction that fits, or nothing.
  Objection objection = nullptr;
};

/// An instruction as the reference shows it. Pages of different families may share a name, as the `add`s do.
struct Page {
  std::string_view name;
  /// A sentence or two on what it does.
  std::string_view help;
  /// One or more statements, a line each. Registers are named as nvcc names them, and need no declaration: `%p1` is a
  /// predicate, `%rs1`, `%r1`, `%rd1` and `%rq1` have 16 to 128 bits, and `%f1` and `%fd1` are `f32` and `f64`.
  std::string_view example;
  /// These two apply to all the forms. A form's own `where` overrides a clause of the same name.
  std::string_view where;
  std::string_view needs;
  std::initializer_list<Form> forms;
};

struct Family {
  std::string_view title;
  std::span<const Page> pages;
};

}  // namespace warpemu::isa
