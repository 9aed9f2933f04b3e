// PTX's statements as written, with constant expressions folded.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "frontend/syntax/constant.hpp"

namespace warpemu::frontend::syntax {

/// A piece of the code, and so also a place in it. Dotted words keep their dot. Empty where a part was left out.
using Text = std::string_view;

/// An integer literal, in a place that allows no expression.
struct Integer {
  Text text;
  std::uint64_t value = 0;
};

struct Operand {
  enum class Form : std::uint8_t {
    name,      ///< `sign name suffix + constant`, all but the name optional.
    sink,      ///< `_`
    constant,  ///< A constant expression.
    element,   ///< `name[elements[0]]`
    address,   ///< `[elements]`
    vector,    ///< `{elements}`
    list,      ///< `(elements)`
    pair,      ///< `elements[0]|elements[1]`
  };

  Text text;
  Form form = Form::name;
  Text sign;
  Text name;
  Text suffix;
  std::optional<Constant> constant;
  std::vector<Operand> elements;
};

struct Instruction {
  std::optional<Operand> guard;
  /// The mnemonic and its modifiers, with any white space between them.
  Text opcode;
  std::vector<Operand> operands;
};

struct Initializer {
  /// `name + offset` or `generic(name) + offset`, perhaps inside a byte mask.
  struct Address {
    Text name;
    std::uint64_t offset = 0;
    std::optional<std::uint8_t> mask_shift;
    bool generic = false;
  };
  /// `name = value`, for an opaque type.
  struct Field {
    Text name;
    Text value;
  };
  using List = std::vector<Initializer>;

  Text text;
  std::variant<List, Constant, Address, Field> value;
};

struct Declarator {
  Text name;
  /// The N of `name<N>`.
  std::optional<Integer> count;
  /// Zero for `[]`.
  std::vector<Integer> dimensions;
  std::optional<Initializer> initializer;
};

/// Of variables, of registers, or of one parameter.
struct Declaration {
  Text linkage;
  Text space;
  /// The 2 of `.const[2]`.
  std::optional<Integer> bank;
  std::vector<Integer> alignments;
  /// `.managed` and `.unified`.
  std::vector<Text> attributes;
  Text vector;
  Text type;
  /// A parameter's `.ptr`, and the alignment that it promises of the memory pointed to.
  Text pointer;
  std::optional<Integer> pointee_alignment;
  std::vector<Declarator> declarators;
};

/// A dotted word with a list of integers: `.maxntid 16, 16`.
struct Directive {
  Text name;
  std::vector<Integer> values;
};

struct Pragma {
  /// Without their quotes.
  std::vector<Text> strings;
};

/// A function up to its `;` or the `{` of its body, or a `.callprototype`.
struct Function {
  Text linkage;
  /// `.entry`, `.func` or `.callprototype`.
  Text kind;
  std::vector<Text> attributes;
  std::vector<Declaration> results;
  Text name;
  std::vector<Declaration> parameters;
  std::vector<Directive> directives;
  std::vector<Pragma> pragmas;
  bool has_body = false;
};

struct Version {
  Text number;
};

struct Target {
  std::vector<Text> names;
};

struct AddressSize {
  Integer bits;
};

struct File {
  Integer index;
  Text path;
};

struct Location {
  Integer file;
  Integer line;
  Integer column;
  Text inlined_at;
  Integer call_file;
  Integer call_line;
  Integer call_column;
};

struct Alias {
  Text name;
  Text aliasee;
};

struct Label {
  Text name;
};

struct TargetList {
  Text name;
  /// `.branchtargets` or `.calltargets`.
  Text kind;
  std::vector<Declarator> targets;
};

/// `.section name {`
struct Section {
  Text name;
};

/// A line of a section: integers, or one sum or difference of labels.
struct SectionData {
  Text type;
  std::vector<Operand> values;
};

struct BlockStart {};
struct BlockEnd {};

/// What was skipped after a syntax error.
struct Unreadable {};

/// Braces are statements too, so that nesting never becomes recursion.
struct Statement {
  Text text;
  std::variant<Unreadable, Instruction, Label, BlockStart, BlockEnd, Declaration, Function, TargetList, Location,
               Pragma, Version, Target, AddressSize, File, Alias, Section, SectionData>
      content;
};

}  // namespace warpemu::frontend::syntax
