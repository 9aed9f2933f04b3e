// A PTX module whose names are resolved and whose instructions are checked. Engines trust it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "isa/form.hpp"
#include "isa/modifiers.hpp"
#include "isa/types.hpp"

namespace warpemu::isa {

/// A place in the PTX text, counted from 1.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// A place in the program that the PTX was compiled from, as `.loc` gives it. Line 0 means unknown.
struct SourceLine {
  std::uint32_t file = 0;  ///< A key of `Module::source_files`.
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  /// For inlined code, one more than the index of its call among `Function::inlined_calls`. Otherwise 0.
  std::uint32_t inlined_at = 0;
};

struct Operand {
  enum class Kind : std::uint8_t {
    absent,     ///< An optional operand that was left out.
    sink,       ///< `_`
    reg,        ///< `Function::registers[index]`
    special,    ///< `Special(index)`, with its component or number in `value`.
    immediate,  ///< `value` holds the bits of a value of `type`.
    variable,   ///< The address of `Module::variables[index]` in its own space, plus the byte offset `value`.
    function,   ///< `Module::functions[index]`
    label,      ///< `Function::labels[index]`
    /// `[base + value]`. The base is `elements[0]`: a register, a variable or an immediate. Further elements are what
    /// follows a comma inside the brackets, such as a texture's coordinates.
    address,
    vector,     ///< `{elements}`; also a whole vector register, or a whole `%tid`.
    pair,       ///< `elements[0]|elements[1]`
    list,       ///< `(elements)`: a call's results or arguments.
    targets,    ///< `Function::target_lists[index]`
    prototype,  ///< `Function::prototypes[index]`
  };

  Kind kind = Kind::absent;
  /// The type that the instruction reads or writes the operand as, which may be narrower than its register. Set on
  /// every scalar, also inside a vector, pair or list.
  Type type = Type::none;
  /// Whether the instruction writes the operand. Set on a vector or pair, and on its elements.
  bool is_result = false;
  /// `!p`, or `-a` in `vmad`.
  bool negated = false;
  std::uint32_t index = 0;
  std::uint64_t value = 0;
  /// A video instruction's `b0` or `h10`, padded with zeros.
  std::array<char, 8> selector{};
  std::vector<Operand> elements;
};

struct Guard {
  std::uint32_t predicate = 0;  ///< An index into `Function::registers`.
  bool negated = false;
};

struct Instruction {
  const Form* form = nullptr;
  Modifiers modifiers;
  std::optional<Guard> guard;
  /// One for each operand of the form, `absent` where it was left out. Where the form says `d{|p}`, the operand is
  /// always a pair. A `call` always has four: results (a list), callee, arguments (a list), and the prototype or
  /// targets of an indirect call.
  std::vector<Operand> operands;
  Position position;
  SourceLine source;
};

/// A scalar register. A vector register is one of these for each component. Of `%r<N>`, only those in use are listed.
/// Names are as written, so two scopes may give the same one.
struct Register {
  std::string name;
  Type type = Type::none;
};

enum class Linkage : std::uint8_t { internal, visible, external, weak, common };

/// An address inside an initialiser, known only when the module is loaded.
struct Relocation {
  std::uint64_t offset = 0;  ///< Where in the variable the value goes.
  std::uint8_t size = 8;     ///< How many bytes of it.
  std::uint8_t shift = 0;    ///< Bits dropped from the address first: 8 for `0xff00(x)`.
  bool generic = false;      ///< `generic(x)`, as against the address in x's own space.
  Operand target;            ///< A variable or a function.
};

/// Anything declared in a space other than `.reg`, at module scope or in a function.
struct Variable {
  std::string name;
  Space space = Space::global;
  Type type = Type::none;
  std::uint8_t vector = 1;
  std::vector<std::uint64_t> dimensions;  ///< Empty for a scalar; `{0}` for `x[]`.
  std::uint64_t size = 0;                 ///< In bytes.
  std::uint32_t alignment = 1;            ///< As declared, or else natural.
  Linkage linkage = Linkage::internal;
  bool managed = false;
  /// The function that declares it, as a parameter or in its body.
  std::optional<std::uint32_t> owner;
  /// The leading bytes of its initial value; the rest is zero.
  std::vector<std::uint8_t> initial_bytes;
  std::vector<Relocation> relocations;
  /// What the initialiser of a texture, sampler or surface says: `filter_mode` is `nearest`, `width` is `640`.
  std::map<std::string, std::string> fields;
  Position position;
};

struct Label {
  std::string name;
  std::uint32_t instruction = 0;  ///< The one that it precedes; the body's size for a label at the very end.
};

/// `.branchtargets` (labels) or `.calltargets` (functions).
struct TargetList {
  std::string name;
  std::vector<Operand> targets;
};

/// `.callprototype`. Its variables have space `reg` or `param` and are no part of `Module::variables`.
struct Prototype {
  std::string name;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
};

using Extent = std::array<std::uint32_t, 3>;

/// The directives between a function's parameters and its body.
struct Tuning {
  std::optional<Extent> max_threads;       ///< `.maxntid`
  std::optional<Extent> required_threads;  ///< `.reqntid`
  std::optional<Extent> required_cluster;  ///< `.reqnctapercluster`
  std::optional<std::uint32_t> max_registers;
  std::optional<std::uint32_t> min_blocks_per_multiprocessor;
  std::optional<std::uint32_t> max_cluster_rank;
  bool explicit_cluster = false;
  bool blocks_are_clusters = false;  ///< `.blocksareclusters`: a launch counts its grid in clusters.
  bool no_return = false;
};

/// A kernel or a device function. A declaration and its later definition are one entry.
struct Function {
  std::string name;
  bool is_kernel = false;
  bool is_defined = false;
  Linkage linkage = Linkage::internal;
  /// Under `.alias`, the function that this one stands for.
  std::optional<std::uint32_t> alias_of;
  /// Each is a `.param` variable, a register or a vector of registers.
  std::vector<Operand> results;
  std::vector<Operand> parameters;
  Tuning tuning;
  std::vector<Register> registers;
  std::vector<Label> labels;
  std::vector<TargetList> target_lists;
  std::vector<Prototype> prototypes;
  std::vector<Instruction> body;
  /// Each may lie in an earlier one.
  std::vector<SourceLine> inlined_calls;
  Position position;
  /// The name of the PTX text that its positions are in. In a linked module it differs from function to function.
  std::string unit;
};

/// What `.version`, `.target` and `.address_size` say.
struct Header {
  unsigned version = 0;       ///< 78 for 7.8.
  unsigned architecture = 0;  ///< 90 for `sm_90`.
  char variant = 0;           ///< The `a` of `sm_90a`, the `f` of `sm_100f`, or zero.
  unsigned address_size = 64;
  bool debug = false;
  bool independent_texture_mode = false;
  bool map_f64_to_f32 = false;
};

struct Module {
  /// What diagnostics call the PTX text: its path, as a rule. A linked module has the name of its first unit.
  std::string name;
  Header header;
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::map<std::uint32_t, std::string> source_files;
};

}  // namespace warpemu::isa
