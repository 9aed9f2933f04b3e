// A form with its notation taken apart. isa/form.hpp describes the notation.
#pragma once

#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/form.hpp"
#include "isa/types.hpp"

namespace warpemu::isa {

/// Modifiers or selectors, without their dots.
using Words = std::vector<std::string_view>;

/// A place among the modifiers, which one of several words fills.
struct Slot {
  /// What the syntax calls it: `type`, or the word itself.
  std::string_view name;
  Words words;
  bool optional = false;
  /// Whether it is filled exactly when the slot before it is, like the second half of `{.xorsign.abs}`.
  bool tied_to_previous = false;
};

/// The numbers from `low` to `high` that are multiples of `step`.
struct Range {
  std::int64_t low = 0;
  std::int64_t high = 0;
  std::int64_t step = 1;
};

struct OperandRule {
  enum class Shape : std::uint8_t { value, pair, address, list, label, targets };
  enum class Length : std::uint8_t { scalar, fixed, by_modifier, by_slot, fragment, parts };

  std::string_view name;
  Shape shape = Shape::value;
  /// The halves of a pair, or what stands in an address's brackets.
  std::vector<OperandRule> parts;
  bool is_result = false;
  bool optional = false;
  /// Under `if`, the operand is there exactly when one of these is written.
  Words only_with;

  /// These two are final only in a `Match`, which knows the modifiers.
  Type type = Type::none;
  unsigned count = 0;  ///< A vector's length; zero for a scalar.
  /// The slot that gives the type, where it is not fixed.
  std::string_view type_slot;
  Length length = Length::scalar;
  /// Under `Length::by_slot`, the length is the number in this slot's word, less `count`.
  std::string_view length_slot;
  /// An address's space. A `Match` fills it in from the modifiers where the form does not fix it.
  std::optional<Space> space;

  bool wide = false;
  bool wider = false;
  bool pointer = false;
  bool padded = false;
  bool layered = false;
  bool takes_register = true;
  bool takes_constant = true;
  bool takes_sink = false;
  bool takes_special = false;
  bool takes_symbol = false;
  bool takes_minus = false;
  /// A constant must lie in one of these. Any value will do when there are none.
  std::vector<Range> ranges;

  Words selectors;
  bool needs_selector = false;
};

/// One clause of a form's needs.
struct Need {
  /// It holds when a word out of each of these is written,
  std::vector<Words> words;
  /// and this operand, if any, is present,
  std::string_view operand;
  /// and, if this is set, no state space is written.
  bool when_generic = false;

  unsigned version = 0;
  unsigned architecture = 0;
  char variant = 0;
  /// Whether version and architecture say from where on the form is gone.
  bool is_removal = false;
};

struct Pattern {
  const Page* page = nullptr;
  const Form* form = nullptr;
  std::vector<Slot> slots;
  std::vector<OperandRule> operands;
  std::vector<Need> needs;
  /// A form whose operands are `...` takes any further modifiers and operands.
  bool is_open = false;
  /// The text of the words that the notation gives as a run.
  std::forward_list<std::string> spelt_out;
};

/// Throws `std::logic_error` for a mistake in the notation.
[[nodiscard]] Pattern parse_form(const Page& page, const Form& form);

/// The clauses of `where` and `needs` that hold for every form without one of its own on the same subject.
extern const std::string_view common_where;
extern const std::string_view common_needs;

/// The non-empty pieces of `text` between any of the separators, without surrounding blanks.
[[nodiscard]] Words split(std::string_view text, std::string_view separators);

/// Whether `selector` fits one of the rule's selectors, whose brackets give ranges of digits.
[[nodiscard]] bool takes_selector(const OperandRule& rule, std::string_view selector);

}  // namespace warpemu::isa
