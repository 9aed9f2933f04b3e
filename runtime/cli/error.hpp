// Refusing bad input, and saying where it came from.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "isa/module.hpp"
#include "runtime/api/messages.hpp"

namespace warpemu::cli {

using internal::abridge;
using internal::counted;
using internal::did_you_mean;
using internal::list_names;
using internal::quote;
using internal::refuse;
using internal::refuse_unknown;

/// Bad input whose message already starts with `FILE:LINE:COL: error: `.
class LocatedError : public Error {
 public:
  using Error::Error;
};

struct TextFile {
  std::string name;
  std::string text;
};

/// Where a user wrote something: in an option, or at a place in a file.
class Origin {
 public:
  Origin() = default;
  explicit Origin(std::string option) : option_(std::move(option)) {}
  Origin(std::shared_ptr<const TextFile> file, isa::Position position) : file_(std::move(file)), position_(position) {}

  [[nodiscard]] bool is_in_file() const { return file_ != nullptr; }
  /// In a file, what follows the message's first line becomes a note below the caret.
  [[noreturn]] void fail(std::string_view message) const;

  /// Runs `action`, and reports any bad input that it meets as lying here.
  template <class Action>
  decltype(auto) blame(const Action& action) const {
    try {
      return action();
    } catch (const PtxError&) {
      throw;
    } catch (const InputError& error) {
      fail(error.what());
    } catch (const OutOfMemory& error) {
      fail(error.what());
    }
  }

 private:
  std::string option_;
  std::shared_ptr<const TextFile> file_;
  isa::Position position_;
};

}  // namespace warpemu::cli
