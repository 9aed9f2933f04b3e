// The few additions to Spirit X3 that the grammar is written with. Only grammar.cpp includes this.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <boost/spirit/home/x3/auxiliary.hpp>
#include <boost/spirit/home/x3/char.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/directive.hpp>
#include <boost/spirit/home/x3/nonterminal.hpp>
#include <boost/spirit/home/x3/operator.hpp>
#include <boost/spirit/home/x3/string.hpp>
#include <fmt/core.h>

#include "frontend/limits.hpp"
#include "frontend/source/reporter.hpp"
#include "frontend/syntax/grammar.hpp"
#include "frontend/syntax/tokens.hpp"

namespace warpemu::frontend::syntax {

namespace x3 = boost::spirit::x3;

/// Matches one character of a class. Spirit's own classes depend on the locale and reject bytes above 127.
template <bool (*Contains)(char)>
struct CharacterClass : x3::char_parser<CharacterClass<Contains>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  [[nodiscard]] bool test(char character, const auto& /*context*/) const { return Contains(character); }
};

/// Gives the text that its subject matched.
template <class Subject>
struct Spelled : x3::unary_parser<Subject, Spelled<Subject>> {
  using attribute_type = Text;
  static constexpr bool has_attribute = true;

  bool parse(const char*& first, const char* last, const auto& context, auto& rule_context, auto& attribute) const {
    x3::skip_over(first, last, context);
    const char* const start = first;
    if (!this->subject.parse(first, last, context, rule_context, x3::unused)) return false;
    attribute = trim_back(Text(start, first));
    return true;
  }
};

constexpr auto spelled(const auto& subject) {
  return Spelled<std::decay_t<decltype(x3::as_parser(subject))>>{{x3::as_parser(subject)}};
}

/// The text of something that has no white space inside.
constexpr auto token(const auto& subject) { return spelled(x3::lexeme[subject]); }

/// The context's key for how many `nested` parsers are running.
struct Depth;

/// Bounds recursion, so that no input overflows the stack.
template <class Subject>
struct Nested : x3::unary_parser<Subject, Nested<Subject>> {
  static constexpr bool is_pass_through_unary = true;

  bool parse(const char*& first, const char* last, const auto& context, auto& rule_context, auto& attribute) const {
    std::size_t& depth = x3::get<Depth>(context);
    if (++depth > limits::expression_depth) {
      refuse(Text(first, first), fmt::format("nested more than {} levels deep", limits::expression_depth));
    }
    const bool matched = this->subject.parse(first, last, context, rule_context, attribute);
    --depth;
    return matched;
  }
};

template <class Subject>
constexpr auto nested(const Subject& subject) {
  return Nested<Subject>{{subject}};
}

/// Its subject must match; the error says that `description` was expected.
template <class Subject>
struct Required : x3::unary_parser<Subject, Required<Subject>> {
  static constexpr bool is_pass_through_unary = true;
  const char* description;

  bool parse(const char*& first, const char* last, const auto& context, auto& rule_context, auto& attribute) const {
    const char* const start = first;
    if (!this->subject.parse(first, last, context, rule_context, attribute)) throw Mismatch(start, description);
    return true;
  }
};

constexpr auto required(const char* description, const auto& subject) {
  return Required<std::decay_t<decltype(x3::as_parser(subject))>>{{x3::as_parser(subject)}, description};
}

/// One or more, with commas between them. Unlike `%`, it lets no comma go without an item.
constexpr auto comma_separated(const char* description, const auto& item) {
  return item >> *(',' >> required(description, item));
}

/// An action that stores what was parsed in a member of the rule's result.
constexpr auto set(auto member) {
  return [member](auto& context) { x3::_val(context).*member = std::move(x3::_attr(context)); };
}

/// An action that gives a member of the rule's result a fixed value.
constexpr auto set(auto member, auto value) {
  return [member, value](auto& context) { x3::_val(context).*member = value; };
}

/// An action that appends what was parsed to a member of the rule's result.
constexpr auto add(auto member) {
  return [member](auto& context) { (x3::_val(context).*member).push_back(std::move(x3::_attr(context))); };
}

/// An action that makes the rule's result from what was parsed.
constexpr auto yield(auto function) {
  return [function](auto& context) { x3::_val(context) = function(std::move(x3::_attr(context))); };
}

/// An action that makes what was parsed the rule's result.
inline constexpr auto keep = [](auto& context) { x3::_val(context) = std::move(x3::_attr(context)); };

/// Stores the text that its subject matched in the `text` of the rule's result.
constexpr auto located(const auto& subject) {
  return spelled(subject)[([](auto& context) { x3::_val(context).text = x3::_attr(context); })];
}

}  // namespace warpemu::frontend::syntax
