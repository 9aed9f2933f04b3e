// Writes LLVM's intermediate language as text. That keeps LLVM itself out of the emulator, and the text is the key
// under which compiled code is cached.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpemu::emulator::jit {

struct Type {
  enum class Kind : std::uint8_t { integer, floating, pointer };

  [[nodiscard]] Type with_bits(unsigned other) const { return {other, lanes, kind}; }
  [[nodiscard]] Type with_lanes(unsigned other) const { return {bits, other, kind}; }
  [[nodiscard]] Type as_float() const { return {bits, lanes, Kind::floating}; }
  [[nodiscard]] Type as_integer() const { return {bits, lanes}; }
  [[nodiscard]] unsigned bytes() const { return (bits * lanes + 7) / 8; }
  [[nodiscard]] std::string name() const;
  friend bool operator==(const Type&, const Type&) = default;

  unsigned bits = 0;
  /// 1 for a scalar.
  unsigned lanes = 1;
  Kind kind = Kind::integer;
};

inline constexpr Type i1{1};
inline constexpr Type i32{32};
inline constexpr Type i64{64};
inline constexpr Type pointer{64, 1, Type::Kind::pointer};

/// A value: a constant, or the name of a result.
struct Term {
  [[nodiscard]] bool is_constant() const { return !text.starts_with('%'); }
  [[nodiscard]] std::string typed() const { return type.name() + ' ' + text; }

  Type type;
  std::string text;
};

using Terms = std::vector<Term>;
using Label = std::uint32_t;

/// The same integer in every lane.
[[nodiscard]] Term constant(Type type, std::uint64_t value);
[[nodiscard]] Term constant_vector(unsigned bits, const std::vector<std::uint64_t>& values);

/// One function.
class Writer {
 public:
  /// It adds the intrinsics that it uses to `declarations`.
  explicit Writer(std::set<std::string>& declarations) : declarations_(declarations) {}

  /// `head` is all of the definition up to its brace.
  [[nodiscard]] std::string finish(std::string_view head) const;

  [[nodiscard]] Label new_label() { return ++labels_; }
  void begin(Label label);
  /// Whether a `jump` or a `branch` so far goes there.
  [[nodiscard]] bool is_target(Label label) const { return targets_.contains(label); }
  void jump(Label target);
  /// Jumps to a new label, and goes on there.
  Label mark();
  void branch(const Term& condition, Label if_true, Label if_false);
  /// Goes to `rare` unless the condition holds, and else on.
  void expect(const Term& condition, Label rare);
  void dispatch(const Term& index, const std::vector<Label>& targets);
  void leave(const Term& result);

  /// Runs `write` for a block that the code at hand does not flow into. It must end the block.
  template <class Write>
  Label aside(const Write& write) {
    std::string outer = std::move(body_);
    body_.clear();
    const Label label = new_label();
    begin(label);
    write();
    asides_ += body_;
    body_ = std::move(outer);
    return label;
  }

  template <class Write>
  void when(const Term& condition, const Write& write) {
    const Label then = new_label();
    const Label after = new_label();
    branch(condition, then, after);
    begin(then);
    write();
    jump(after);
    begin(after);
  }

  /// The address of a variable, which LLVM will keep in registers if it can.
  Term variable(Type type);
  Term load(Type type, const Term& address, unsigned alignment = 1);
  /// Of memory that does not change while the function runs.
  Term load_fixed(Type type, const Term& address, unsigned alignment = 1);
  void store(const Term& value, const Term& address, unsigned alignment = 1);
  Term load_masked(Type type, const Term& address, const Term& mask);
  void store_masked(const Term& value, const Term& address, const Term& mask);
  Term gather(Type type, const Term& addresses, const Term& mask);
  void scatter(const Term& value, const Term& addresses, const Term& mask);
  void prefetch(const Term& address);
  /// A vector of offsets gives a vector of addresses.
  Term offset(const Term& address, const Term& bytes);
  Term offset(const Term& address, std::int64_t bytes);

  /// `operation` is LLVM's: `add`, `fmul`.
  Term binary(std::string_view operation, const Term& a, const Term& b);
  Term binary(std::string_view operation, const Term& a, std::uint64_t b) {
    return binary(operation, a, constant(a.type, b));
  }
  /// `relation` is LLVM's: `ult`, `oeq`.
  Term compare(std::string_view relation, const Term& a, const Term& b);
  Term compare(std::string_view relation, const Term& a, std::uint64_t b) {
    return compare(relation, a, constant(a.type, b));
  }
  Term select(const Term& condition, const Term& if_true, const Term& if_false);
  Term cast(std::string_view operation, const Term& a, Type to);
  Term reinterpret(const Term& a, Type to) { return a.type == to ? a : cast("bitcast", a, to); }
  /// Extends or cuts an integer.
  Term resize(const Term& a, unsigned bits, bool is_signed = false);
  Term invert(const Term& a) { return binary("xor", a, ~std::uint64_t{0}); }
  /// One whose name ends in its result's type: `fma`, `ctpop`.
  Term intrinsic(std::string_view name, const Terms& arguments);
  Term call(Type result, const Term& function, const Terms& arguments);
  /// Saves the general registers only when it happens, so that a loop around it need not keep its values in memory.
  Term call_rarely(Type result, const Term& function, const Terms& arguments);

  Term splat(const Term& scalar, unsigned lanes);
  /// Lane `i` of the result is lane `indices[i]` of `a` followed by `b`.
  Term shuffle(const Term& a, const Term& b, const std::vector<std::uint64_t>& indices);
  Term extract(const Term& vector, const Term& lane);
  /// `count` lanes from `first` on.
  Term slice(const Term& vector, unsigned first, unsigned count);
  /// Of a power of two of like vectors.
  Term concatenate(Terms parts);

 private:
  Term assign(Type type, const std::string& instruction);
  void line(const std::string& instruction);

  std::set<std::string>& declarations_;
  std::string variables_;
  std::string body_;
  std::string asides_;
  std::uint32_t names_ = 0;
  Label labels_ = 0;
  std::set<Label> targets_;
};

/// What follows the functions of a module: their attribute group `#0`, and the metadata that `Writer` refers to.
[[nodiscard]] std::string module_trailer(std::string_view cpu);

}  // namespace warpemu::emulator::jit
