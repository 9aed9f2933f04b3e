// A GPU leaves the formatting to the host's C library, one conversion at a time, and so does this.
//
// It knows fewer conversions than C. On an H200, `%zu`, `%jd`, `%td`, `%Lf`, `%.*f` and `%5%` stay text, and take no
// argument.
#include "emulator/effects/printf.hpp"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <string_view>

namespace warpemu::emulator {
namespace {

/// A GPU's whole output buffer is no larger.
constexpr int widest_field = 1 << 20;
/// One call's text is held whole, and a short format can ask for any amount.
constexpr std::size_t longest_text = std::size_t{64} << 20;

/// The program's locale must not change a decimal point.
class PlainLocale {
 public:
  PlainLocale() {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    previous_ = uselocale(plain);
  }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

class Formatter {
 public:
  Formatter(const Caller& caller, std::string_view format, std::uint64_t arguments, std::string& text)
      : caller_(caller), rest_(format), next_argument_(arguments), text_(text) {}

  int run() {
    while (!rest_.empty()) {
      const std::size_t plain = std::min(rest_.find('%'), rest_.size());
      text_ += rest_.substr(0, plain);
      rest_.remove_prefix(plain);
      if (!rest_.empty()) convert();
      if (text_.size() > longest_text) {
        throw Trap(FaultKind::illegal_instruction, caller_.lane(),
                   "one printf would write more than " + std::to_string(longest_text >> 20) + " MiB");
      }
    }
    return arguments_used_;
  }

 private:
  template <class T>
  T argument() {
    ++arguments_used_;
    next_argument_ = align_up(next_argument_, sizeof(T)) + sizeof(T);
    return caller_.load<T>(next_argument_ - sizeof(T));
  }

  std::string_view take_any_of(std::string_view characters, std::size_t most = std::string_view::npos) {
    const std::string_view taken = rest_.substr(0, std::min(rest_.find_first_not_of(characters), most));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  int take_number() {
    int number = 0;
    for (const char digit : take_any_of("0123456789")) number = std::min(number * 10 + (digit - '0'), widest_field);
    return number;
  }

  template <class T>
  void append(std::string_view size, char type, T value) {
    const std::string specification = "%" + std::string(flags_) + "*.*" + std::string(size) + type;
    const auto print = [&](char* to, std::size_t room) {
      return std::snprintf(to, room, specification.c_str(), width_, precision_, value);
    };
    const auto length = static_cast<std::size_t>(std::max(print(nullptr, 0), 0));
    text_.resize(text_.size() + length);
    print(text_.data() + text_.size() - length, length + 1);
  }

  void convert() {
    const std::string_view whole = rest_;
    rest_.remove_prefix(1);
    flags_ = take_any_of("#0+- ");
    width_ =
        take_any_of("*", 1).empty() ? take_number() : std::clamp(argument<std::int32_t>(), -widest_field, widest_field);
    precision_ = take_any_of(".", 1).empty() ? -1 : take_number();
    const std::string_view size = take_any_of("hl", 2);
    const char type = rest_.empty() ? '\0' : rest_.front();
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
    const auto is_one_of = [&](std::string_view types) { return types.find(type) != std::string_view::npos; };

    if (is_one_of("diouxX")) {
      const bool is_long = size.find_first_not_of('h') != std::string_view::npos;
      is_long ? append("ll", type, argument<long long>()) : append(size, type, argument<int>());
    } else if (is_one_of("eEfFgGaA")) {
      append("", type, argument<double>());
    } else if (type == 'c') {
      append("", type, argument<int>());
    } else if (type == 'p') {
      append("", type, argument<void*>());
    } else if (type == 's') {
      const auto address = argument<std::uint64_t>();
      const std::size_t longest = precision_ < 0 ? std::string::npos : static_cast<std::size_t>(precision_);
      append("", type, (address == 0 ? "(null)" : caller_.load_text(address, longest)).c_str());
    } else {
      const std::string_view taken = whole.substr(0, whole.size() - rest_.size());
      text_ += taken == "%%" ? "%" : taken;
    }
  }

  const Caller& caller_;
  std::string_view rest_;
  std::uint64_t next_argument_;
  std::string& text_;
  int arguments_used_ = 0;
  std::string_view flags_;
  int width_ = 0;
  /// Negative for none.
  int precision_ = -1;
};

}  // namespace

int format_printf(const Caller& caller, std::uint64_t format, std::uint64_t arguments, std::string& text) {
  if (format == 0) return -1;
  const PlainLocale locale;
  return Formatter(caller, caller.load_text(format), arguments, text).run();
}

}  // namespace warpemu::emulator
