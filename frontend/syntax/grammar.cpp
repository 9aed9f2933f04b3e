// The grammar of PTX. It knows statements, not opcodes: the instruction table judges those.
#include "frontend/syntax/grammar.hpp"

#include <ranges>
#include <vector>

#include "frontend/syntax/combinators.hpp"
#include "isa/computation.hpp"

namespace warpemu::frontend::syntax {
namespace {

using x3::eps;
using x3::lit;
using Form = Operand::Form;

// Tokens

constexpr CharacterClass<is_blank> blank;
constexpr CharacterClass<is_digit> digit;
constexpr CharacterClass<is_letter> letter;
constexpr CharacterClass<is_name_part> name_part;

const auto dotted = token('.' >> +(name_part | "::"));

/// Any of the given words, whole.
auto keyword(auto... words) { return token((lit(words) | ...) >> !(name_part | "::")); }

const auto warp_size = keyword("WARP_SZ");
const auto sink = keyword("_");
const auto name = token(!warp_size >> (letter >> *name_part | (lit('_') | '$' | '%') >> +name_part));

// A number takes in the letters that follow it, so that `0.5f` is one faulty token.
const auto exponent = (lit('e') | 'E') >> (lit('+') | '-') >> +digit;
const auto number = token(
    ('0' >> !(lit('e') | 'E') >> letter | (+digit >> -('.' >> *digit) | '.' >> +digit) >> -exponent) >> *name_part);

const x3::rule<struct StringRule, Text> string;
const auto string_def = x3::lexeme['"' >> spelled (*(~x3::char_("\"\n")))[keep] >> required("a closing '\"'", '"')];

const x3::rule<struct IntegerRule, Integer> integer;
const auto integer_def = number[yield([](Text text) { return Integer{text, integer_of(read_number(text), text)}; })] |
                         warp_size[yield([](Text text) { return Integer{text, isa::warp_size}; })];

const auto need_name = required("a name", name);
const auto need_integer = required("an integer", integer);
const auto semicolon = required("';'", ';');

BOOST_SPIRIT_DEFINE(string, integer)

// Constant expressions

struct Signed {
  std::vector<Text> symbols;
  Constant operand;

  [[nodiscard]] Constant value() const {
    Constant result = operand;
    for (const Text symbol : std::views::reverse(symbols)) result = apply_unary(symbol, result);
    return result;
  }
};

struct Chain {
  Constant first;
  std::vector<Operation> operations;
  Text question;
  Constant if_true;
  Constant if_false;

  [[nodiscard]] Constant value() const {
    const Constant folded = fold(first, operations);
    return question.empty() ? folded : choose(folded, if_true, if_false, question);
  }
};

const x3::rule<struct ConstantRule, Constant> constant;
const x3::rule<struct PrimaryRule, Constant> primary;
const x3::rule<struct SignedRule, Signed> signed_primary;
const x3::rule<struct UnaryRule, Constant> unary;
const x3::rule<struct OperationRule, Operation> operation;
const x3::rule<struct ChainRule, Chain> chain;

const auto need_constant = required("a constant", constant);

const auto primary_def = number[yield(read_number)] |
                         warp_size[yield([](Text) { return Constant{isa::Type::s64, isa::warp_size}; })] |
                         '(' >> nested(need_constant)[keep] >> required("')'", ')');
const auto signed_primary_def = *(spelled(x3::char_("+!~-"))[add(&Signed::symbols)] |
                                  &('(' >> dotted >> ')') >> '(' >> dotted[add(&Signed::symbols)] >> ')') >>
                                primary[set(&Signed::operand)];
const auto unary_def = signed_primary[yield([](const Signed& parsed) { return parsed.value(); })];

// `%2` is a name, even after a number.
const auto binary_symbol =
    token(&x3::char_("-+*/%&|^<>=!") >> (lit("<<") | ">>" | "<=" | ">=" | "==" | "!=" | "&&" | "||" |
                                         '%' >> !name_part | '/' >> !lit('*') | x3::char_("-+*&|^<>")));
const auto operation_def = binary_symbol[set(&Operation::symbol)] >>
                           required("a constant", unary)[set(&Operation::operand)];
const auto chain_def = unary[set(&Chain::first)] >> *operation[add(&Chain::operations)] >>
                       -(spelled('?')[set(&Chain::question)] >> nested(need_constant)[set(&Chain::if_true)] >>
                         required("':'", ':') >> nested(need_constant)[set(&Chain::if_false)]);
const auto constant_def = chain[yield([](const Chain& parsed) { return parsed.value(); })];

BOOST_SPIRIT_DEFINE(constant, primary, signed_primary, unary, operation, chain)

// Instructions

const x3::rule<struct ScalarRule, Operand> scalar;
const x3::rule<struct DisplacedRule, Operand> displaced;
const x3::rule<struct VectorRule, Operand> vector;
const x3::rule<struct AddressRule, Operand> address;
const x3::rule<struct SingleRule, Operand> single;
const x3::rule<struct OperandRule, Operand> operand;
const x3::rule<struct ListRule, Operand> list;
const x3::rule<struct InstructionRule, Instruction> instruction;

auto form(Form value) { return set(&Operand::form, value); }
const auto element = add(&Operand::elements);
const auto immediate = constant[set(&Operand::constant)][form(Form::constant)];
const auto offset = '+' >> required("a constant offset", constant)[set(&Operand::constant)];

// On the next line, any other word than a component or a selector is a directive after a missing semicolon.
const auto component = token('.' >> (x3::char_("bh") >> +digit | x3::char_("xyzwrgba")) >> !name_part);
const auto suffix = x3::no_skip[*(lit(' ') | '\t') >> dotted[set(&Operand::suffix)]] | component[set(&Operand::suffix)];
const auto sign = spelled(lit('!') | '-');
const auto scalar_def =
    located(-(&(sign >> name) >> sign[set(&Operand::sign)]) >> name[set(&Operand::name)] >> -suffix |
            sink[form(Form::sink)] | immediate);

const auto displaced_def = located(name[set(&Operand::name)] >> -offset | immediate);
const auto vector_def =
    located(lit('{')[form(Form::vector)] >> required("an operand", comma_separated("an operand", scalar[element])) >>
            required("',' or '}'", '}'));
const auto address_def = located(lit('[')[form(Form::address)] >> required("an address", displaced)[element] >>
                                 *(',' >> required("an operand", vector[element] | scalar[element])) >>
                                 required("']'", ']') >> -keyword(".unified"));
const auto single_def = located(&(name >> '[') >> name[set(&Operand::name)][form(Form::element)] >> '[' >>
                                    required("an index", displaced)[element] >> required("']'", ']') |
                                &(name >> '+') >> displaced[keep] | scalar[keep] | address[keep] | vector[keep]);

const auto pair_up = [](auto& context) {
  Operand& result = x3::_val(context);
  result = {.form = Form::pair, .elements = {std::move(result), std::move(x3::_attr(context))}};
};
const auto operand_def = located(single[keep] >> -('|' >> required("a predicate", scalar)[pair_up]));

const auto list_def = located(lit('(')[form(Form::list)] >> -comma_separated("an operand", scalar[element]) >>
                              required("',' or ')'", ')'));

// Parentheses hold a list in a call or a launch, and a constant expression anywhere else.
const auto opcode = spelled(name >> *dotted)[set(&Instruction::opcode)];
const auto add_operand = add(&Instruction::operands);
const auto operation_with_operands = &keyword("call") >> opcode >>
                                         -comma_separated("an operand", list[add_operand] | scalar[add_operand]) |
                                     &keyword("launch") >> opcode >>
                                         -comma_separated("an operand", list[add_operand] | vector[add_operand] |
                                                                            scalar[add_operand]) |
                                     opcode >> -comma_separated("an operand", operand[add_operand]);
const auto instruction_def = ('@' >> required("a predicate", scalar)[set(&Instruction::guard)] >>
                                  required("an instruction", operation_with_operands) |
                              operation_with_operands) >>
                             semicolon;

BOOST_SPIRIT_DEFINE(scalar, displaced, vector, address, single, operand, list, instruction)

// Declarations

using Address = Initializer::Address;
using Field = Initializer::Field;

const x3::rule<struct InitialAddressRule, Address> initial_address;
const x3::rule<struct FieldRule, Field> field;
const x3::rule<struct MaskedRule, Initializer> masked;
const x3::rule<struct InitializerRule, Initializer> initializer;
const x3::rule<struct DimensionRule, Integer> dimension;
const x3::rule<struct DeclaratorRule, Declarator> declarator;
const x3::rule<struct AttributesRule, std::vector<Text>> attributes;
const x3::rule<struct TypedRule, Declaration> typed;
const x3::rule<struct DeclarationRule, Declaration> declaration;
const x3::rule<struct ParameterNameRule, Declarator> parameter_name;
const x3::rule<struct ParameterRule, Declaration> parameter;

const auto append = [](auto& context) { x3::_val(context).push_back(std::move(x3::_attr(context))); };
const auto append_item = [](auto& context) {
  std::get<Initializer::List>(x3::_val(context).value).push_back(std::move(x3::_attr(context)));
};
const auto set_offset = [](auto& context) {
  Address& result = x3::_val(context);
  result.offset = integer_of(x3::_attr(context), result.name);
};
/// Until the closing parenthesis, the result's text is the mask.
const auto apply_mask = [](auto& context) {
  Initializer& result = x3::_val(context);
  const std::uint8_t shift = shift_of_mask(result.text);
  if (auto* target = std::get_if<Address>(&result.value)) {
    target->mask_shift = shift;
  } else {
    result.value = Constant{isa::Type::u64, integer_of(std::get<Constant>(result.value), result.text) >> shift & 0xff};
  }
};

const auto initial_value = set(&Initializer::value);
const auto initial_address_def = ((keyword("generic") >> '(')[set(&Address::generic, true)] >>
                                      need_name[set(&Address::name)] >> required("')'", ')') |
                                  name[set(&Address::name)]) >>
                                 -('+' >> need_constant[set_offset]);
const auto field_def = name[set(&Field::name)] >> '=' >>
                       required("a value", spelled(name | constant))[set(&Field::value)];
const auto masked_def = number[set(&Initializer::text)] >> '(' >>
                        required("an address or a constant",
                                 initial_address[initial_value] | constant[initial_value]) >>
                        required("')'", ')')[apply_mask];
const auto initializer_def =
    located(masked[keep] | constant[initial_value] | field[initial_value] | initial_address[initial_value] |
            '{' >> -comma_separated("a value", nested(initializer)[append_item]) >> required("',' or '}'", '}'));

const auto dimension_def = spelled('[' >> lit(']'))[set(&Integer::text)] |
                           '[' >> need_integer[keep] >> required("']'", ']');
const auto declarator_def = name[set(&Declarator::name)] >>
                            ('<' >> need_integer[set(&Declarator::count)] >> required("'>'", '>') |
                             *dimension[add(&Declarator::dimensions)] >>
                                 -('=' >> required("an initial value", initializer)[set(&Declarator::initializer)]));

const auto attribute = keyword(".managed")[append] |
                       keyword(".unified")[append] >>
                           required("'(', two integers and ')'", '(' >> integer >> ',' >> integer >> ')');
const auto attributes_def = keyword(".attribute") >> required("'('", '(') >>
                            required(".managed or .unified", comma_separated(".managed or .unified", attribute)) >>
                            required("')'", ')');

const auto linkage = keyword(".visible", ".extern", ".weak", ".common");
const auto space = keyword(".reg", ".param", ".global", ".shared", ".const", ".local", ".tex");
const auto alignment = keyword(".align") >> need_integer[add(&Declaration::alignments)];
const auto qualifiers = *(alignment | attributes[set(&Declaration::attributes)]);
const auto typed_def = -linkage[set(&Declaration::linkage)] >> qualifiers >> space[set(&Declaration::space)] >>
                       -('[' >> need_integer[set(&Declaration::bank)] >> required("']'", ']')) >> qualifiers >>
                       -token(".v" >> +digit)[set(&Declaration::vector)] >>
                       required("a type", dotted)[set(&Declaration::type)];
const auto declaration_def =
    typed[keep] >>
    required("a name", comma_separated("a name", declarator[add(&Declaration::declarators)])) >> semicolon;

const auto parameter_name_def =
    (name[set(&Declarator::name)] | sink[set(&Declarator::name)]) >> -dimension[add(&Declarator::dimensions)];
const auto pointee = keyword(".global", ".shared", ".const", ".local", ".texref", ".samplerref", ".surfref");
const auto parameter_def = !linkage >> typed[keep] >> -(keyword(".ptr")[set(&Declaration::pointer)] >> -pointee) >>
                           -(keyword(".align") >> need_integer[set(&Declaration::pointee_alignment)]) >>
                           required("a name", parameter_name)[add(&Declaration::declarators)];

BOOST_SPIRIT_DEFINE(initial_address, field, masked, initializer, dimension, declarator, attributes, typed, declaration,
                    parameter_name, parameter)

// Functions

const x3::rule<struct ParametersRule, std::vector<Declaration>> parameters;
const x3::rule<struct DirectiveRule, Directive> directive;
const x3::rule<struct PragmaRule, Pragma> pragma;
const x3::rule<struct FunctionRule, Function> function;
const x3::rule<struct PrototypeRule, Function> prototype;
const x3::rule<struct TargetListRule, TargetList> target_list;

const auto parameters_def = '(' >> (')' | required("a parameter, such as '.param .u64 x'",
                                                   comma_separated("a parameter", parameter[append])) >>
                                              required("',' or ')'", ')'));
const auto pragma_def = keyword(".pragma") >>
                        required("a string", comma_separated("a string", string[add(&Pragma::strings)])) >> semicolon;

// A function's declaration may end without a semicolon.
const auto next_definition =
    linkage | keyword(".entry", ".func", ".global", ".const", ".shared", ".alias", ".file", ".section");
const auto directive_def = !next_definition >> !space >> dotted[set(&Directive::name)] >>
                           -comma_separated("an integer", integer[add(&Directive::values)]);
const auto directives = *(pragma[add(&Function::pragmas)] | directive[add(&Function::directives)]);

const auto function_def = -linkage[set(&Function::linkage)] >>
                          (keyword(".entry")[set(&Function::kind)] | keyword(".func")[set(&Function::kind)] >>
                                                                         -attributes[set(&Function::attributes)] >>
                                                                         -parameters[set(&Function::results)]) >>
                          need_name[set(&Function::name)] >> -parameters[set(&Function::parameters)] >> directives >>
                          required("'{' or ';'",
                                   lit('{')[set(&Function::has_body, true)] | ';' | &next_definition | x3::eoi);
const auto prototype_def = name[set(&Function::name)] >> ':' >> keyword(".callprototype")[set(&Function::kind)] >>
                           -parameters[set(&Function::results)] >> required("'_'", sink) >>
                           -parameters[set(&Function::parameters)] >> directives >> semicolon;
const auto target_list_def =
    name[set(&TargetList::name)] >> ':' >> keyword(".branchtargets", ".calltargets")[set(&TargetList::kind)] >>
    required("a name", comma_separated("a name", declarator[add(&TargetList::targets)])) >> semicolon;

BOOST_SPIRIT_DEFINE(parameters, directive, pragma, function, prototype, target_list)

// Directives and statements

const x3::rule<struct LabelRule, Label> label;
const x3::rule<struct VersionRule, Version> version;
const x3::rule<struct TargetRule, Target> target;
const x3::rule<struct AddressSizeRule, AddressSize> address_size;
const x3::rule<struct FileRule, File> file;
const x3::rule<struct LocationRule, Location> location;
const x3::rule<struct AliasRule, Alias> alias;
const x3::rule<struct SectionRule, Section> section;
const x3::rule<struct DatumRule, Operand> datum;
const x3::rule<struct SectionDataRule, SectionData> section_data;
const x3::rule<struct StatementRule, Statement> statement;

const auto label_def = name[set(&Label::name)] >> ':';
const auto version_def = keyword(".version") >>
                         required("a version, such as 8.0", token(+digit >> '.' >> +digit))[set(&Version::number)];
const auto target_def = keyword(".target") >>
                        required("a target, such as sm_90", comma_separated("an option", name[add(&Target::names)]));
const auto address_size_def = keyword(".address_size") >> need_integer[set(&AddressSize::bits)];
const auto file_def = keyword(".file") >> need_integer[set(&File::index)] >>
                      required("a path in quotes", string)[set(&File::path)] >>
                      -(',' >> need_integer >> -(',' >> need_integer));

const auto debug_symbol = spelled(name | dotted);
const auto inlining = keyword("function_name") >> debug_symbol >> -('+' >> integer) >> ',' >>
                      keyword("inlined_at") >> integer[set(&Location::call_file)] >>
                      integer[set(&Location::call_line)] >> integer[set(&Location::call_column)];
const auto location_def = keyword(".loc") >> need_integer[set(&Location::file)] >> need_integer[set(&Location::line)] >>
                          need_integer[set(&Location::column)] >>
                          -(',' >> required("'function_name NAME, inlined_at FILE LINE COLUMN'",
                                            spelled(inlining))[set(&Location::inlined_at)]);
const auto alias_def = keyword(".alias") >> need_name[set(&Alias::name)] >>
                       required("','", ',') >> need_name[set(&Alias::aliasee)] >> semicolon;

const auto section_def = keyword(".section") >> required("a section's name", debug_symbol)[set(&Section::name)] >>
                         required("'{'", '{');
const auto datum_def =
    located(immediate | debug_symbol[set(&Operand::name)] >> -(offset | '-' >> required("a label", debug_symbol)));
const auto section_data_def = keyword(".b8", ".b16", ".b32", ".b64")[set(&SectionData::type)] >>
                              required("a value", comma_separated("a value", datum[add(&SectionData::values)]));

const auto content = set(&Statement::content);
const auto statement_def =
    located(&(name >> ':') >> (prototype[content] | target_list[content] | label[content]) | instruction[content] |
            lit('{')[set(&Statement::content, BlockStart{})] | lit('}')[set(&Statement::content, BlockEnd{})] |
            location[content] | section_data[content] | declaration[content] | function[content] | pragma[content] |
            version[content] | target[content] | address_size[content] | file[content] | alias[content] |
            section[content] | linkage >> required("'.entry', '.func' or a state space", !eps));

BOOST_SPIRIT_DEFINE(label, version, target, address_size, file, location, alias, section, datum, section_data,
                    statement)

}  // namespace

Statement parse_statement(std::string_view code) {
  std::size_t depth = 0;
  const char* first = code.begin();
  Statement result;
  x3::phrase_parse(first, code.end(), x3::with<Depth>(depth)[required("a statement", statement)], blank, result,
                   x3::skip_flag::dont_post_skip);
  return result;
}

}  // namespace warpemu::frontend::syntax
