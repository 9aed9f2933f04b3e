// The page's requests and the replies to them. Only json.cpp pays for compiling the parser.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace warpemu::playground {

/// A value, held as its text, which has no line break.
class Json {
 public:
  using Member = std::pair<std::string_view, Json>;

  Json() = default;
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(bool truth) : text_(truth ? "true" : "false") {}
  Json(double number);
  template <std::integral Number>
  Json(Number number) : text_(std::to_string(number)) {}
  template <class Value>
  Json(const std::optional<Value>& value) : Json(value ? Json(*value) : Json()) {}

  [[nodiscard]] static Json object(std::initializer_list<Member> members = {});
  [[nodiscard]] static Json array();
  template <class Range, class Convert = std::identity>
  [[nodiscard]] static Json array(const Range& items, const Convert& convert = {}) {
    Json list = array();
    for (const auto& item : items) list.push(convert(item));
    return list;
  }

  /// To an object, and to an array.
  void add(std::string_view key, const Json& value);
  void push(const Json& item) { append(item.text_); }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void append(std::string_view part);

  std::string text_ = "null";
};

/// An object of a request. A member that is missing or null is empty, zero or false; one of another type is refused.
class Fields {
 public:
  [[nodiscard]] static Fields parse(std::string_view text);

  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::uint64_t count(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  [[nodiscard]] Fields object(std::string_view key) const;
  [[nodiscard]] std::vector<Fields> list(std::string_view key) const;

 private:
  explicit Fields(std::shared_ptr<const nlohmann::json> value) : value_(std::move(value)) {}

  std::shared_ptr<const nlohmann::json> value_;
};

}  // namespace warpemu::playground
