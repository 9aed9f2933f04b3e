// Everything that `warpemu run` is asked to do, whether by options or by a launch file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpemu/warpemu.hpp>

#include "runtime/cli/arrays/compare.hpp"
#include "runtime/cli/arrays/spec.hpp"
#include "runtime/cli/error.hpp"

namespace warpemu::cli {

/// A piece of a user's text that can be judged only once the module is loaded.
struct Text {
  std::string text;
  Origin origin;
};

/// A buffer, or a view of a module's variable.
struct Declaration {
  std::string name;
  ArraySpec spec;
  Origin origin;
  /// For a buffer that other memory points to.
  std::optional<std::uint64_t> address;
};

/// A texture or a surface. What is left empty follows from the buffer's shape.
struct ImageDeclaration {
  std::string name;
  Text buffer;
  unsigned channels = 1;
  std::optional<ImageLayout::Geometry> geometry;
  Shape size;
  unsigned levels = 1;
  /// None for a surface.
  std::optional<Sampling> sampling;
  /// The variable to bind it to.
  std::optional<Text> variable;
  Origin origin;
};

/// `y`, `y[7]` or `y[10:20]`.
struct Selection {
  std::string text;
  std::string name;
  std::optional<std::uint64_t> first;
  std::optional<std::uint64_t> end;
  Origin origin;
};

struct Copy {
  Selection from;
  Selection to;
};

/// Where a launch stands among the others. Streams and events go by the user's names.
struct Order {
  /// Empty for the default one.
  std::string stream;
  std::vector<Text> waits;
  /// Empty for none.
  std::string record;
};

struct Launch {
  /// Empty for the module's only kernel.
  Text kernel;
  LaunchShape shape;
  std::vector<Text> arguments;
  /// In place of a kernel.
  std::optional<Copy> copy;
  Order order;
  Origin origin;

  /// Whether the name occurs in its arguments, if only as a part of another.
  [[nodiscard]] bool mentions(std::string_view name) const;
};

struct Save {
  Selection selection;
  DataFile file;
};

struct Expectation {
  Selection selection;
  ArraySpec values;
  Tolerance tolerance;
};

struct ExpectedOutput {
  std::string text;
  bool any_order = false;
};

struct ExpectedFault {
  Fault::Kind kind = Fault::Kind::trap;
  std::optional<std::uint64_t> line;
  std::optional<Dim3> block;
  std::optional<Dim3> thread;
  /// A part of the report.
  std::string message;
};

struct Job {
  std::vector<Text> ptx;
  /// The contents of those in `ptx` that are no files.
  std::map<std::string, std::string> texts;
  Options options;
  std::uint64_t seed = 0;
  std::vector<Declaration> buffers;
  std::vector<Declaration> variables;
  std::vector<ImageDeclaration> images;
  std::vector<Launch> launches;
  std::vector<Selection> prints;
  std::vector<Save> saves;
  std::vector<Expectation> expectations;
  std::optional<ExpectedOutput> output;
  std::optional<ExpectedFault> fault;
};

[[nodiscard]] Selection parse_selection(std::string_view text, const Origin& origin);

/// Refuses a name that could not be told from a number or a range where it is used.
void check_buffer_name(std::string_view name);

/// `X[,Y[,Z]]`, with `rest` for what is left out.
[[nodiscard]] Dim3 to_dim3(std::span<const std::uint64_t> extents, std::uint32_t rest);

/// `illegal-address`
[[nodiscard]] std::string_view name_of(Fault::Kind kind);
[[nodiscard]] Fault::Kind fault_kind(std::string_view name);

}  // namespace warpemu::cli
