// State that outlives static destructors, from which programs call too.
#pragma once

namespace warpemu::cuda {

/// The process's one `T`, made at first use and never destroyed.
template <class T>
[[nodiscard]] T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace warpemu::cuda
