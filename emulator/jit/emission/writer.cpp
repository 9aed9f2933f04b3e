#include "emulator/jit/emission/writer.hpp"

#include <utility>

#include <fmt/core.h>

namespace warpemu::emulator::jit {
namespace {

constexpr unsigned variable_alignment = 64;

std::string suffix_of(Type type) {
  const std::string scalar = fmt::format("{}{}", type.kind == Type::Kind::floating ? 'f' : 'i', type.bits);
  return type.lanes == 1 ? scalar : fmt::format("v{}{}", type.lanes, scalar);
}

template <class Show>
std::string listed(const Terms& terms, const Show& show) {
  std::string list;
  for (const Term& term : terms) list.append(list.empty() ? "" : ", ").append(show(term));
  return list;
}

std::string typed_list(const Terms& terms) {
  return listed(terms, [](const Term& term) { return term.typed(); });
}

}  // namespace

std::string Type::name() const {
  const std::string scalar = kind == Kind::pointer   ? "ptr"
                             : kind == Kind::integer ? 'i' + std::to_string(bits)
                             : bits == 16            ? "half"
                             : bits == 32            ? "float"
                                                     : "double";
  return lanes == 1 ? scalar : fmt::format("<{} x {}>", lanes, scalar);
}

Term constant(Type type, std::uint64_t value) {
  const std::string digits = std::to_string(type.bits < 64 ? value % (std::uint64_t{1} << type.bits) : value);
  return {type, type.lanes == 1 ? digits : fmt::format("splat (i{} {})", type.bits, digits)};
}

Term constant_vector(unsigned bits, const std::vector<std::uint64_t>& values) {
  Terms lanes;
  for (const std::uint64_t value : values) lanes.push_back(constant({bits}, value));
  return {{bits, static_cast<unsigned>(values.size())}, '<' + typed_list(lanes) + '>'};
}

std::string Writer::finish(std::string_view head) const {
  return fmt::format("{} #0 {{\n{}{}{}}}\n", head, variables_, body_, asides_);
}

void Writer::line(const std::string& instruction) { body_.append(instruction).push_back('\n'); }

Term Writer::assign(Type type, const std::string& instruction) {
  Term result{type, "%v" + std::to_string(++names_)};
  body_.append(result.text).append(" = ");
  line(instruction);
  return result;
}

void Writer::begin(Label label) { line(fmt::format("L{}:", label)); }
void Writer::leave(const Term& result) { line("ret " + result.typed()); }

void Writer::jump(Label target) {
  targets_.insert(target);
  line(fmt::format("br label %L{}", target));
}

Label Writer::mark() {
  const Label label = new_label();
  jump(label);
  begin(label);
  return label;
}

void Writer::branch(const Term& condition, Label if_true, Label if_false) {
  targets_.insert({if_true, if_false});
  line(fmt::format("br {}, label %L{}, label %L{}", condition.typed(), if_true, if_false));
}

void Writer::expect(const Term& condition, Label rare) {
  const Label usual = new_label();
  line(fmt::format("br {}, label %L{}, label %L{}, !prof !1", condition.typed(), usual, rare));
  begin(usual);
}

void Writer::dispatch(const Term& index, const std::vector<Label>& targets) {
  std::string cases;
  for (std::size_t i = 1; i < targets.size(); ++i)
    cases += fmt::format(" {}, label %L{}", constant(index.type, i).typed(), targets[i]);
  line(fmt::format("switch {}, label %L{} [{} ]", index.typed(), targets.front(), cases));
}

Term Writer::variable(Type type) {
  Term address{pointer, "%v" + std::to_string(++names_)};
  variables_ +=
      fmt::format("{} = alloca {}, align {}\n", address.text, type.name(), type.lanes == 1 ? 8 : variable_alignment);
  return address;
}

Term Writer::load(Type type, const Term& address, unsigned alignment) {
  return assign(type, fmt::format("load {}, {}, align {}", type.name(), address.typed(), alignment));
}

Term Writer::load_fixed(Type type, const Term& address, unsigned alignment) {
  return assign(type,
                fmt::format("load {}, {}, align {}, !invariant.load !0", type.name(), address.typed(), alignment));
}

void Writer::store(const Term& value, const Term& address, unsigned alignment) {
  line(fmt::format("store {}, {}, align {}", value.typed(), address.typed(), alignment));
}

Term Writer::load_masked(Type type, const Term& address, const Term& mask) {
  const std::string name = fmt::format("@llvm.masked.load.{}.p0", suffix_of(type));
  declarations_.insert(fmt::format("declare {0} {1}(ptr, i32, {2}, {0})\n", type.name(), name, mask.type.name()));
  return call(type, {pointer, name}, {address, constant(i32, 1), mask, constant(type, 0)});
}

void Writer::store_masked(const Term& value, const Term& address, const Term& mask) {
  const std::string name = fmt::format("@llvm.masked.store.{}.p0", suffix_of(value.type));
  declarations_.insert(fmt::format("declare void {}({}, ptr, i32, {})\n", name, value.type.name(), mask.type.name()));
  line(fmt::format("call void {}({})", name, typed_list({value, address, constant(i32, 1), mask})));
}

Term Writer::gather(Type type, const Term& addresses, const Term& mask) {
  const std::string name = fmt::format("@llvm.masked.gather.{}.v{}p0", suffix_of(type), type.lanes);
  declarations_.insert(
      fmt::format("declare {0} {1}({2}, i32, {3}, {0})\n", type.name(), name, addresses.type.name(), mask.type.name()));
  return call(type, {pointer, name}, {addresses, constant(i32, 1), mask, constant(type, 0)});
}

void Writer::scatter(const Term& value, const Term& addresses, const Term& mask) {
  const std::string name = fmt::format("@llvm.masked.scatter.{}.v{}p0", suffix_of(value.type), value.type.lanes);
  declarations_.insert(fmt::format("declare void {}({}, {}, i32, {})\n", name, value.type.name(), addresses.type.name(),
                                   mask.type.name()));
  line(fmt::format("call void {}({})", name, typed_list({value, addresses, constant(i32, 1), mask})));
}

void Writer::prefetch(const Term& address) {
  declarations_.insert("declare void @llvm.prefetch.p0(ptr, i32, i32, i32)\n");
  line(fmt::format("call void @llvm.prefetch.p0({}, i32 0, i32 3, i32 1)", address.typed()));
}

Term Writer::offset(const Term& address, const Term& bytes) {
  return assign(pointer.with_lanes(bytes.type.lanes),
                fmt::format("getelementptr i8, {}, {}", address.typed(), bytes.typed()));
}

Term Writer::offset(const Term& address, std::int64_t bytes) {
  return bytes == 0 ? address : offset(address, constant(i64, static_cast<std::uint64_t>(bytes)));
}

Term Writer::binary(std::string_view operation, const Term& a, const Term& b) {
  return assign(a.type, fmt::format("{} {}, {}", operation, a.typed(), b.text));
}

Term Writer::compare(std::string_view relation, const Term& a, const Term& b) {
  const char kind = a.type.kind == Type::Kind::floating ? 'f' : 'i';
  return assign({1, a.type.lanes}, fmt::format("{}cmp {} {}, {}", kind, relation, a.typed(), b.text));
}

Term Writer::select(const Term& condition, const Term& if_true, const Term& if_false) {
  return assign(if_true.type, "select " + typed_list({condition, if_true, if_false}));
}

Term Writer::cast(std::string_view operation, const Term& a, Type to) {
  return assign(to, fmt::format("{} {} to {}", operation, a.typed(), to.name()));
}

Term Writer::resize(const Term& a, unsigned bits, bool is_signed) {
  if (a.type.bits == bits) return a;
  return cast(bits < a.type.bits ? "trunc" : is_signed ? "sext" : "zext", a, a.type.with_bits(bits));
}

Term Writer::intrinsic(std::string_view name, const Terms& arguments) {
  const Type type = arguments.front().type;
  const std::string full = fmt::format("@llvm.{}.{}", name, suffix_of(type));
  const std::string types = listed(arguments, [](const Term& term) { return term.type.name(); });
  declarations_.insert(fmt::format("declare {} {}({})\n", type.name(), full, types));
  return call(type, {pointer, full}, arguments);
}

Term Writer::call(Type result, const Term& function, const Terms& arguments) {
  return assign(result, fmt::format("call {} {}({})", result.name(), function.text, typed_list(arguments)));
}

Term Writer::call_rarely(Type result, const Term& function, const Terms& arguments) {
  std::string name = "@rarely." + result.name();
  Terms parameters;
  for (const Term& argument : arguments) {
    name += "." + argument.type.name();
    parameters.push_back({argument.type, fmt::format("%argument{}", parameters.size())});
  }
  declarations_.insert(fmt::format(R"(define internal preserve_mostcc {0} {1}({2}, ptr %function) noinline #0 {{
  %result = call {0} %function({2})
  ret {0} %result
}}
)",
                                   result.name(), name, typed_list(parameters)));
  return assign(result, fmt::format("call preserve_mostcc {} {}({}, {})", result.name(), name, typed_list(arguments),
                                    function.typed()));
}

Term Writer::splat(const Term& scalar, unsigned lanes) {
  const Type type = scalar.type.with_lanes(lanes);
  if (lanes == 1) return scalar;
  if (scalar.is_constant()) return {type, fmt::format("splat ({})", scalar.typed())};
  const Term first = assign(type, fmt::format("insertelement {} poison, {}, i32 0", type.name(), scalar.typed()));
  return assign(
      type, fmt::format("shufflevector {}, {} poison, <{} x i32> zeroinitializer", first.typed(), type.name(), lanes));
}

Term Writer::shuffle(const Term& a, const Term& b, const std::vector<std::uint64_t>& indices) {
  const Type type = a.type.with_lanes(static_cast<unsigned>(indices.size()));
  return assign(type, "shufflevector " + typed_list({a, b, constant_vector(32, indices)}));
}

Term Writer::extract(const Term& vector, const Term& lane) {
  return assign(vector.type.with_lanes(1), "extractelement " + typed_list({vector, lane}));
}

Term Writer::slice(const Term& vector, unsigned first, unsigned count) {
  if (count == vector.type.lanes) return vector;
  std::vector<std::uint64_t> indices;
  for (unsigned i = 0; i < count; ++i) indices.push_back(first + i);
  return shuffle(vector, vector, indices);
}

Term Writer::concatenate(Terms parts) {
  while (parts.size() > 1) {
    std::vector<std::uint64_t> indices;
    while (indices.size() < 2 * parts.front().type.lanes) indices.push_back(indices.size());
    Terms joined;
    for (std::size_t i = 0; i < parts.size(); i += 2) joined.push_back(shuffle(parts[i], parts[i + 1], indices));
    parts = std::move(joined);
  }
  return parts.front();
}

std::string module_trailer(std::string_view cpu) {
  return fmt::format(
      R"(attributes #0 = {{ nounwind "no-builtins" "target-cpu"="{}" "prefer-vector-width"="512" "min-legal-vector-width"="512" }}
!0 = !{{}}
!1 = !{{!"branch_weights", i32 100000, i32 1}}
)",
      cpu);
}

}  // namespace warpemu::emulator::jit
