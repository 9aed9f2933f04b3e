// A job's buffers, variables, textures and surfaces on the device, by name.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "runtime/cli/job/job.hpp"

namespace warpemu::cli {

/// Where buffers and variables lie on another device, and the handles that images have there.
using Addresses = std::map<std::string, std::uint64_t, std::less<>>;

class Workspace {
 public:
  struct Entry {
    Buffer buffer;
    Array array;
  };

  /// Allocates and fills everything. A buffer lies at its `wanted` address, if it has one and that is free.
  Workspace(const Job& job, Device& device, const Module& module, const Addresses& wanted = {});

  [[nodiscard]] const std::map<std::string, Entry, std::less<>>& entries() const { return entries_; }
  /// Refuses an unknown name.
  [[nodiscard]] const Entry& find(std::string_view name) const;
  /// Null unless a texture or surface has the name.
  [[nodiscard]] const Image* find_image(std::string_view name) const;
  /// Refuses a range beyond the buffer.
  [[nodiscard]] Array select(const Selection& selection) const;
  /// Where a selection starts in its buffer, in bytes.
  [[nodiscard]] std::uint64_t offset_of(const Selection& selection) const;
  /// A line for each buffer and variable: its name, and a hash of what it holds.
  [[nodiscard]] std::string digests() const;

 private:
  void add(const std::string& name, const Array& layout, const Buffer& buffer);
  void add(const ImageDeclaration& declaration, const Module& module);

  std::map<std::string, Entry, std::less<>> entries_;
  std::map<std::string, Image, std::less<>> images_;
};

}  // namespace warpemu::cli
