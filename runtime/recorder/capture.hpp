// One launch, with the memory that it can reach, on its way into the recording.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "runtime/diff/recording/writer.hpp"
#include "runtime/recorder/call.hpp"
#include "runtime/recorder/catalogue.hpp"
#include "runtime/recorder/memory_map.hpp"

namespace warpemu::cuda::recorder {

/// A step that fails marks the launch, and the later steps then do nothing.
class Capture {
 public:
  /// Finds the memory that the arguments, variables and images name, but reads none.
  Capture(const Call& call, const Entry& entry, MemoryMap& map);

  /// The first reason counts.
  void mark(std::string reason);
  /// Keeps the memory from before the launch, for `--extract`.
  void mark_fault(Status status);
  [[nodiscard]] bool is_marked() const { return !launch_.reason.empty(); }

  [[nodiscard]] const std::string& kernel() const { return launch_.kernel; }
  /// Of a kernel that is not known, it assumes that it polls.
  [[nodiscard]] const diff::Traits& traits() const { return traits_; }
  [[nodiscard]] bool shares_memory_with(const Capture& other) const;

  // For a launch that runs alone. Each returns when it is done.

  /// Follows the pointers that it finds.
  void read_before(const MemoryMap& map);
  /// A second time, it only notes what has come out differently.
  void read_after(const std::optional<std::string>& output);
  /// Puts back what the launch changed, and says whether it could.
  [[nodiscard]] bool undo();

  // For a launch that has to wait in its stream. `staging` is pinned memory of twice `bytes()`.

  enum class Moment : std::uint8_t { before, after };
  [[nodiscard]] std::uint64_t bytes() const;
  [[nodiscard]] bool shares_memory_with_host() const;
  void queue_copies(Moment moment, std::byte* staging);
  void take_copies(const std::byte* staging, const MemoryMap& map);

  void mark_if_it_points_into_heap(const MemoryMap& map);
  void write_to(diff::Writer& writer);

 private:
  struct Piece {
    Memory memory;
    diff::Bytes before;
    diff::Bytes after;
    bool varies = false;
    /// Only a pointer to the start of the next allocation leads here, so another thread may well be using it.
    bool is_bystander = true;
  };

  template <class Step>
  void attempt(const Step& step);
  void describe(const Call& call, const isa::Module& module, MemoryMap& map);
  void add_variables(const isa::Module& module, MemoryMap& map);
  void add_images(const MemoryMap& map);
  void add_arguments(MemoryMap& map);
  void add(const Memory& first, const MemoryMap& map, bool is_bystander = false);
  void follow(std::uint64_t word, const MemoryMap& map);
  [[nodiscard]] diff::Bytes read(const Memory& memory) const;

  diff::RecordedLaunch launch_;
  std::shared_ptr<Code> code_;
  diff::Traits traits_{.polls = true};
  StreamHandle stream_;
  diff::Bytes arguments_;
  /// By address. Arrays have small numbers instead.
  std::map<std::uint64_t, Piece> pieces_;
  std::vector<std::uint64_t> unread_;
  std::set<DeviceAddress> own_variables_;
  std::optional<std::string> output_;
  bool has_after_ = false;
  bool has_faulted_ = false;
};

}  // namespace warpemu::cuda::recorder
