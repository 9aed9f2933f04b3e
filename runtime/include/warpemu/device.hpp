// The emulated GPU.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <warpemu/buffer.hpp>
#include <warpemu/export.hpp>
#include <warpemu/launch.hpp>
#include <warpemu/module.hpp>
#include <warpemu/options.hpp>
#include <warpemu/stream.hpp>

namespace warpemu {

/// How far the oldest unfinished launch has come. All is empty and zero when the device is idle.
struct Progress {
  std::string kernel;
  std::uint64_t blocks_done = 0;
  std::uint64_t blocks = 0;
};

/// One of the texts that `Device::link` makes a module of. The text need only last until that returns.
struct PtxText {
  std::string_view text;
  /// What diagnostics and faults call it.
  std::string name;
};

/// Copies of a `Device` share it, and any host thread may use it. It lives as long as any of its buffers, modules,
/// streams or events; work that is unfinished then is dropped.
class WARPEMU_API Device {
 public:
  /// Throws `InputError` for an option that cannot be met.
  explicit Device(const Options& options = Options::from_environment());

  /// Zero-filled memory. Faults call it by `name`. Throws `OutOfMemory`.
  [[nodiscard]] Buffer allocate(std::size_t bytes, std::string name = {});

  /// A buffer that holds a copy of `values`.
  template <std::ranges::contiguous_range Values>
  [[nodiscard]] Buffer upload(const Values& values, std::string name = {}) {
    const auto bytes = std::as_bytes(std::span(values));
    Buffer buffer = allocate(bytes.size(), std::move(name));
    buffer.write(bytes);
    return buffer;
  }

  /// Diagnostics and faults call the text by `name`. Throws `PtxError`.
  [[nodiscard]] Module load(std::string_view ptx, std::string name = "<ptx>");
  /// Throws `InputError` when the file cannot be read, and `PtxError`.
  [[nodiscard]] Module load_file(const std::filesystem::path& path);

  /// Loads several texts or files as one module, in which each can use what the others make `.visible`.
  [[nodiscard]] Module link(const std::vector<PtxText>& texts);
  [[nodiscard]] Module link_files(const std::vector<std::filesystem::path>& paths);

  [[nodiscard]] Stream create_stream();

  /// Queues a launch in the device's own stream, which waits for no other, and returns. Throws `InputError` when the
  /// shape or the arguments do not suit the kernel or the device, and `KernelFault` when the kernel needs something
  /// unsupported.
  void launch(const Kernel& kernel, const LaunchShape& shape, const std::vector<Argument>& arguments = {});

  /// Waits for every stream. When a launch faulted, all unfinished work was dropped, and this throws `KernelFault`,
  /// once: the device and its memory can be used again afterwards.
  void synchronize();
  /// As `synchronize`, but gives up after `limit` and returns false.
  [[nodiscard]] bool synchronize_for(std::chrono::milliseconds limit);

  [[nodiscard]] Progress progress() const;
  /// Stops what is running with a fault of kind `interrupted`, which says where it was. Not for a signal handler.
  void interrupt();

  /// Sends what kernels `printf` to `sink` instead of standard output. Calls come from any thread, one at a time.
  void redirect_output(std::function<void(std::string_view)> sink);

 private:
  friend struct internal::Access;
  struct State;
  [[gnu::visibility("hidden")]] explicit Device(std::shared_ptr<State> state);

  std::shared_ptr<State> state_;
};

}  // namespace warpemu
