// The findings that a user has chosen to ignore.
#pragma once

#include <string>
#include <vector>

namespace warpemu::internal {

struct Record;

class Suppressions {
 public:
  /// Reads lines of `KIND:PATTERN`, unless the name is empty. Throws `InputError`.
  explicit Suppressions(const std::string& file);

  [[nodiscard]] bool cover(const Record& record) const;

 private:
  struct Rule {
    std::string kind;
    std::string pattern;
  };

  std::vector<Rule> rules_;
};

}  // namespace warpemu::internal
