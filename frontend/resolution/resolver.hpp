// Builds a module from its statements.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <unordered_set>
#include <vector>

#include "frontend/resolution/context.hpp"
#include "frontend/resolution/device_runtime.hpp"
#include "frontend/resolution/functions.hpp"
#include "frontend/resolution/header.hpp"
#include "frontend/resolution/labels.hpp"
#include "frontend/syntax/tree.hpp"

namespace warpemu::frontend {

class Resolver {
 public:
  Resolver(const Source& source, const isa::DeviceProfile& device, Reporter& reporter)
      : context_(source, device, reporter),
        header_(context_),
        functions_(context_),
        labels_(context_),
        runtime_(context_) {}

  void read(const syntax::Statement& statement);
  /// Makes the checks that need the whole text. The module is sound only if nothing was reported as an error.
  [[nodiscard]] isa::Module finish();

 private:
  enum class Place : std::uint8_t { module, body, section };

  [[nodiscard]] Place place() const;
  void expect_place(Place expected, Text what) const;
  void skip(const syntax::Statement& statement);
  void check_memory_sizes();

  void handle(const syntax::Instruction& instruction);
  void handle(const syntax::Label& label);
  void handle(const syntax::BlockStart& start);
  void handle(const syntax::BlockEnd& end);
  void handle(const syntax::Declaration& declaration);
  void handle(const syntax::Function& function);
  void handle(const syntax::TargetList& list);
  void handle(const syntax::Location& location);
  void handle(const syntax::Pragma& pragma);
  void handle(const syntax::File& file);
  void handle(const syntax::Alias& alias);
  void handle(const syntax::Section& section);
  void handle(const syntax::SectionData& data);
  void add_prototype(const syntax::Function& prototype);

  ModuleContext context_;
  HeaderReader header_;
  Functions functions_;
  Labels labels_;
  DeviceRuntime runtime_;
  /// The one being read.
  Text statement_;
  /// The `{` of each open body, block or section.
  std::vector<Text> open_braces_;
  /// How many blocks are open inside one that is being passed over after an error.
  std::size_t skipped_depth_ = 0;
  isa::SourceLine source_line_;
  /// By file, line and column, the `inlined_at` that a place had when it was last named.
  std::map<std::array<std::uint32_t, 3>, std::uint32_t> inlined_places_;
  std::unordered_set<Text> section_labels_;
  bool has_sections_ = false;
};

}  // namespace warpemu::frontend
