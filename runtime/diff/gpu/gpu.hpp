// Work on the first device of a driver.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <warpemu/launch.hpp>

#include "runtime/diff/gpu/driver.hpp"

namespace warpemu::diff {

/// Owns all that it makes. It is for one thread, on which it makes the primary context current. Every call may throw
/// `DriverError`.
class Gpu {
 public:
  explicit Gpu(Driver driver);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  [[nodiscard]] const Driver& driver() const { return driver_; }

  /// The error has the compiler's complaints.
  [[nodiscard]] cuda::ModuleHandle load(const std::string& ptx, bool optimises = true);
  /// With the toolkit's `libcudadevrt.a`, which nested launches need. Throws `InputError` if there is none.
  [[nodiscard]] cuda::ModuleHandle link_with_device_runtime(const std::string& ptx);
  [[nodiscard]] cuda::FunctionHandle function(cuda::ModuleHandle module, const std::string& name) const;
  [[nodiscard]] cuda::DeviceAddress variable(cuda::ModuleHandle module, const std::string& name) const;

  [[nodiscard]] cuda::DeviceAddress allocate(std::size_t bytes);
  void write(cuda::DeviceAddress to, std::span<const std::byte> bytes) const;
  void read(cuda::DeviceAddress from, std::span<std::byte> bytes) const;

  /// It waits for all that has been written so far, and for no other stream.
  [[nodiscard]] cuda::StreamHandle create_stream();
  [[nodiscard]] cuda::EventHandle record(cuda::StreamHandle stream);
  void launch(cuda::FunctionHandle function, const LaunchShape& shape, std::span<const Argument> arguments,
              cuda::StreamHandle stream) const;
  /// Waits for all streams, or for `timeout` seconds unless that is 0. Nothing but the end of the process stops a
  /// kernel that outlasts it.
  void synchronize(double timeout = 0);

  /// For what is made through `driver()`. The last one given runs first.
  void at_end(std::function<void()> release) { releases_.push_back(std::move(release)); }

 private:
  Driver driver_;
  std::vector<cuda::StreamHandle> streams_;
  std::vector<std::function<void()>> releases_;
};

/// Whether a kernel caused the error. Every later call in its context fails too.
[[nodiscard]] bool is_fault(const DriverError& error);

}  // namespace warpemu::diff
