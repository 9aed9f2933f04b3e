#include "runtime/playground/json.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "runtime/api/messages.hpp"

namespace warpemu::playground {
namespace {

using Value = nlohmann::json;

const Value& member(const Value& object, std::string_view key) {
  static const Value null;
  const auto found = object.find(key);
  return found != object.end() ? *found : null;
}

const Value& member(const Value& object, std::string_view key, Value::value_t type) {
  const Value& value = member(object, key);
  if (!value.is_null() && value.type() != type) internal::refuse("the request's '{}' has the wrong type", key);
  return value;
}

}  // namespace

// A kernel may print any bytes.
Json::Json(std::string_view text) : text_(Value(text).dump(-1, ' ', false, Value::error_handler_t::replace)) {}

Json::Json(double number) : text_(std::isfinite(number) ? fmt::format("{}", number) : "null") {}

Json Json::object(std::initializer_list<Member> members) {
  Json made;
  made.text_ = "{}";
  for (const auto& [key, value] : members) made.add(key, value);
  return made;
}

Json Json::array() {
  Json made;
  made.text_ = "[]";
  return made;
}

void Json::add(std::string_view key, const Json& value) { append(Json(key).text_ + ':' + value.text_); }

void Json::append(std::string_view part) {
  const char closing = text_.back();
  text_.pop_back();
  if (text_.size() > 1) text_ += ',';
  text_.append(part) += closing;
}

Fields Fields::parse(std::string_view text) {
  auto value = std::make_shared<const Value>(Value::parse(text, nullptr, false));
  if (!value->is_object()) internal::refuse("the request is not a JSON object");
  return Fields(std::move(value));
}

bool Fields::has(std::string_view key) const { return !member(*value_, key).is_null(); }

std::string Fields::text(std::string_view key) const {
  return has(key) ? member(*value_, key, Value::value_t::string).get<std::string>() : "";
}

std::uint64_t Fields::count(std::string_view key) const {
  return has(key) ? member(*value_, key, Value::value_t::number_unsigned).get<std::uint64_t>() : 0;
}

bool Fields::flag(std::string_view key) const {
  return has(key) && member(*value_, key, Value::value_t::boolean).get<bool>();
}

Fields Fields::object(std::string_view key) const {
  return Fields({value_, &member(*value_, key, Value::value_t::object)});
}

std::vector<Fields> Fields::list(std::string_view key) const {
  std::vector<Fields> items;
  for (const Value& item : member(*value_, key, Value::value_t::array)) items.push_back(Fields({value_, &item}));
  return items;
}

}  // namespace warpemu::playground
