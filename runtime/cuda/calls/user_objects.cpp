// Objects of the program that live for as long as graphs need them.
#include <climits>

#include "emulator/scheduler/threads.hpp"
#include "runtime/cuda/api/graphs.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/graphs/graph.hpp"
#include "runtime/cuda/guest/immortal.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

struct UserObject {
  UserObjectHandle handle{};
  /// The program's own references. While it has any, `held` stands for them all.
  std::uint64_t references = 0;
  UserReference held;
  std::weak_ptr<const void> object;
};

/// The last reference may go under any lock, so destructors get a thread of their own.
struct Undertaker : emulator::ThreadPool {};

template <class Body>
Status with_object(UserObjectHandle handle, unsigned count, const Body& body) noexcept {
  return with_driver([&] {
    auto& object = get<UserObject>(handle, Status::invalid_value);
    require(count != 0 && count <= INT_MAX && !object.object.expired());
    body(object);
  });
}

void release(UserObject& object, unsigned count) {
  require(count <= object.references);
  object.references -= count;
  if (object.references == 0) object.held = nullptr;
}

}  // namespace

Status cuUserObjectCreate(UserObjectHandle* object, void* data, HostCallback destroy, unsigned references,
                          unsigned flags) noexcept {
  constexpr unsigned destructor_is_not_awaited = 1;
  return with_driver([&] {
    require(object != nullptr && destroy != nullptr && references != 0 && references <= INT_MAX &&
            flags == destructor_is_not_awaited);
    UserObject& created = publish(UserObject{.references = references});
    created.held = UserReference(data, [destroy, handle = created.handle](void* dying) {
      immortal<Undertaker>().enqueue([=] {
        with_driver([&] { revoke(get<UserObject>(handle)); });
        destroy(dying);
      });
    });
    created.object = created.held;
    *object = created.handle;
  });
}

Status cuUserObjectRetain(UserObjectHandle object, unsigned count) noexcept {
  return with_object(object, count, [&](UserObject& found) {
    found.held = found.object.lock();
    found.references += count;
  });
}

Status cuUserObjectRelease(UserObjectHandle object, unsigned count) noexcept {
  return with_object(object, count, [&](UserObject& found) { release(found, count); });
}

Status cuGraphRetainUserObject(GraphHandle graph, UserObjectHandle object, unsigned count, unsigned flags) noexcept {
  constexpr unsigned moves_references = 1;
  return with_object(object, count, [&](UserObject& found) {
    require(flags == 0 || (flags == moves_references && count <= found.references));
    Graph::Share& share = graph_of(graph).user_objects[object];
    share = {found.object.lock(), share.count + count};
    if (flags == moves_references) release(found, count);
  });
}

Status cuGraphReleaseUserObject(GraphHandle graph, UserObjectHandle object, unsigned count) noexcept {
  return with_object(object, count, [&](UserObject&) {
    auto& shares = graph_of(graph).user_objects;
    require(shares.contains(object) && count <= shares[object].count);
    shares[object].count -= count;
    if (shares[object].count == 0) shares.erase(object);
  });
}

}  // namespace warpemu::cuda
