// A TOML document whose values know their place in the file, and refuse to be read as what they are not.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cli/error.hpp"

namespace warpemu::cli {

class Node {
 public:
  enum class Kind : std::uint8_t { table, list, string, integer, floating, boolean, other };

  /// The file's top-level table.
  [[nodiscard]] static Node parse_file(const std::filesystem::path& path);

  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
  /// Within a table, the node's key.
  [[nodiscard]] const std::string& key() const { return *key_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] const Origin& key_origin() const { return key_origin_; }

  /// A table's entries or a list's items, in the order of the file.
  [[nodiscard]] const std::vector<Node>& entries() const;
  [[nodiscard]] const std::vector<Node>& items() const;
  /// A list's items, or else the node alone.
  [[nodiscard]] std::span<const Node> one_or_more() const;

  /// Null when the table has no such key.
  [[nodiscard]] const Node* find(std::string_view key) const;
  [[nodiscard]] const Node& at(std::string_view key) const;

  [[nodiscard]] const std::string& string() const;
  /// A string, or a number or truth value as `parse_element` reads it.
  [[nodiscard]] const std::string& scalar() const;
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] bool boolean() const;

 private:
  friend class NodeBuilder;

  [[noreturn]] void expected(std::string_view what) const;

  Kind kind_ = Kind::other;
  /// A list shares its key with its items.
  std::shared_ptr<const std::string> key_;
  std::string text_;
  std::vector<Node> children_;
  Origin origin_;
  Origin key_origin_;
};

}  // namespace warpemu::cli
