#include "runtime/cli/job/document.hpp"

#include <algorithm>
#include <utility>

#include "runtime/api/input_file.hpp"
#include "runtime/api/toml.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {

class NodeBuilder {
 public:
  explicit NodeBuilder(std::shared_ptr<const TextFile> file) : file_(std::move(file)) {}

  [[nodiscard]] Origin origin_of(const toml::source_region& region) const {
    return {file_, {region.begin.line, region.begin.column}};
  }

  [[nodiscard]] Node build(const toml::node& source, const std::shared_ptr<const std::string>& key) const {
    Node node;
    node.key_ = key;
    node.origin_ = origin_of(source.source());
    if (const toml::table* table = source.as_table()) {
      node.kind_ = Node::Kind::table;
      node.children_ = build_entries(*table);
    } else if (const toml::array* list = source.as_array()) {
      node.kind_ = Node::Kind::list;
      node.children_.reserve(list->size());
      for (const toml::node& item : *list) node.children_.push_back(build(item, key));
    } else {
      std::tie(node.kind_, node.text_) = spell(source);
    }
    return node;
  }

 private:
  [[nodiscard]] std::vector<Node> build_entries(const toml::table& table) const {
    std::vector<std::pair<const toml::key*, const toml::node*>> in_order;
    for (const auto& [key, value] : table) in_order.emplace_back(&key, &value);
    std::ranges::sort(in_order,
                      [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });
    std::vector<Node> entries;
    for (const auto& [key, value] : in_order) {
      entries.push_back(build(*value, std::make_shared<const std::string>(key->str())));
      entries.back().key_origin_ = origin_of(key->source());
    }
    return entries;
  }

  static std::pair<Node::Kind, std::string> spell(const toml::node& source) {
    if (const auto* string = source.as_string()) return {Node::Kind::string, string->get()};
    if (const auto* boolean = source.as_boolean()) return {Node::Kind::boolean, boolean->get() ? "true" : "false"};
    if (const auto* number = source.as_floating_point()) {
      // The shortest form of a double is, as a rule, what was typed. A whole one must not turn into an integer.
      const std::string text = fmt::format("{}", number->get());
      return {Node::Kind::floating, text.find_first_of(".en") == std::string::npos ? text + ".0" : text};
    }
    const auto* integer = source.as_integer();
    if (integer == nullptr) return {Node::Kind::other, {}};
    const bool hexadecimal = integer->flags() == toml::value_flags::format_as_hexadecimal;
    return {Node::Kind::integer, hexadecimal ? fmt::format("{:#x}", integer->get()) : std::to_string(integer->get())};
  }

  std::shared_ptr<const TextFile> file_;
};

Node Node::parse_file(const std::filesystem::path& path) {
  const auto file = std::make_shared<const TextFile>(TextFile{path.string(), internal::read_text_file(path)});
  const NodeBuilder builder(file);
  try {
    return builder.build(internal::parse_toml(file->text), std::make_shared<const std::string>());
  } catch (const toml::parse_error& error) {
    builder.origin_of(error.source()).fail(internal::explain(error));
  }
}

void Node::expected(std::string_view what) const {
  origin_.fail(fmt::format("expected {} for {}", what, quote(key())));
}

const std::vector<Node>& Node::entries() const {
  if (!is(Kind::table)) expected("a table");
  return children_;
}

const std::vector<Node>& Node::items() const {
  if (!is(Kind::list)) expected("a list in [brackets]");
  return children_;
}

std::span<const Node> Node::one_or_more() const { return is(Kind::list) ? std::span(children_) : std::span(this, 1); }

const Node* Node::find(std::string_view key) const {
  const auto found = std::ranges::find(entries(), key, &Node::key);
  return found == children_.end() ? nullptr : &*found;
}

const Node& Node::at(std::string_view key) const {
  if (const Node* node = find(key)) return *node;
  origin_.fail(fmt::format("the key '{}' is missing", key));
}

const std::string& Node::string() const {
  if (!is(Kind::string)) expected("a string in \"quotes\"");
  if (text_.find('\0') != std::string::npos) expected("a string without a null character");
  return text_;
}

const std::string& Node::scalar() const {
  if (is(Kind::table) || is(Kind::list) || is(Kind::other)) expected("a number or a string");
  return text_;
}

std::uint64_t Node::count() const {
  const auto count = is(Kind::integer) || is(Kind::string) ? to_count(text_) : std::nullopt;
  if (!count) expected("a whole number, 0 or more,");
  return *count;
}

bool Node::boolean() const {
  if (!is(Kind::boolean)) expected("true or false");
  return text_ == "true";
}

}  // namespace warpemu::cli
