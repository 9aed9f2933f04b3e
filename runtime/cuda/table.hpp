// From handles to the objects that they stand for. An object is of any type with a member `handle`.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "runtime/cuda/status.hpp"

namespace warpemu::cuda {

namespace table {

/// Its address tells the types apart.
template <class Object>
inline char kind = 0;

[[nodiscard]] std::uintptr_t insert(std::shared_ptr<void> object, const void* kind, ContextHandle owner);
[[nodiscard]] const std::shared_ptr<void>* look_up(std::uintptr_t handle, const void* kind);
void erase(std::uintptr_t handle);
void erase_all_of(ContextHandle owner);

}  // namespace table

template <class Object>
using HandleOf = decltype(Object::handle);

/// Gives the object a handle, which lasts until it is revoked or its owner is destroyed.
template <class Object>
Object& publish(std::shared_ptr<Object> object, ContextHandle owner = ContextHandle::none) {
  Object& published = *object;
  published.handle = HandleOf<Object>{table::insert(std::move(object), &table::kind<Object>, owner)};
  return published;
}

template <class Object>
Object& publish(Object object, ContextHandle owner = ContextHandle::none) {
  return publish(std::make_shared<Object>(std::move(object)), owner);
}

/// Destroys the object, unless it has been shared. Destructors must leave the table alone.
template <class Object>
void revoke(const Object& object) {
  table::erase(static_cast<std::uintptr_t>(object.handle));
}

template <class Object>
[[nodiscard]] Object* find(HandleOf<Object> handle) {
  const auto* entry = table::look_up(static_cast<std::uintptr_t>(handle), &table::kind<Object>);
  return entry != nullptr ? static_cast<Object*>(entry->get()) : nullptr;
}

template <class Object>
[[nodiscard]] Object& get(HandleOf<Object> handle, Status otherwise = Status::invalid_handle) {
  Object* object = find<Object>(handle);
  require(object != nullptr, otherwise);
  return *object;
}

template <class Object>
[[nodiscard]] std::shared_ptr<Object> share(HandleOf<Object> handle, Status otherwise = Status::invalid_handle) {
  const auto* entry = table::look_up(static_cast<std::uintptr_t>(handle), &table::kind<Object>);
  require(entry != nullptr, otherwise);
  return std::static_pointer_cast<Object>(*entry);
}

}  // namespace warpemu::cuda
