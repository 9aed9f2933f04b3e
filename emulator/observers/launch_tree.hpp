// Who launched what, as indented text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "emulator/observers/labels.hpp"
#include "emulator/observers/observer.hpp"

namespace warpemu::emulator {

/// A small tree has a line for each piece of work. A large one has a line for all the work of one name under one line
/// of ancestors, with recursion folded in, so that neither the text nor the memory grows with the number of grids.
class LaunchTree : public Observer {
 public:
  [[nodiscard]] bool watches_warps() const override { return false; }
  void on_work_submit(const WorkEvent& work) override;
  void on_work_end(const WorkEvent& work) override;

  [[nodiscard]] std::string text() const;

 private:
  /// In a vector, after its parent. The first stands for the host.
  struct Line {
    std::size_t parent = 0;
    const std::string* name = nullptr;
    /// In a list, the shape and the stream.
    std::string details;
    std::uint64_t count = 0;
    std::uint64_t finished = 0;
    /// A floating-point number, since grids can be as large as any integer.
    double blocks = 0;
    std::uint64_t first_level = ~std::uint64_t{0};
    std::uint64_t last_level = 0;
  };

  struct Unfinished {
    std::uint64_t level = 0;
    std::size_t in_list = 0;
    std::size_t in_summary = 0;
  };

  [[nodiscard]] std::size_t summary_line(std::size_t parent, const std::string& name);
  [[nodiscard]] static std::string describe_sum(const Line& line);
  void append_children(std::string& text, std::size_t parent, std::size_t depth) const;

  Names names_;
  std::unordered_map<std::uint64_t, Unfinished> unfinished_;
  std::uint64_t total_ = 0;
  bool is_small_ = true;
  std::vector<Line> list_{1};
  std::vector<Line> summary_{1};
  std::map<std::pair<std::size_t, const std::string*>, std::size_t> summary_lines_;
};

}  // namespace warpemu::emulator
