// The calls that link code.
#include <algorithm>
#include <iterator>
#include <string>

#include "runtime/cuda/code/images.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/table.hpp"

namespace warpemu::cuda {
namespace {

struct Link {
  LinkHandle handle{};
  JitLogs logs;
  Units units;
  std::string image;
};

template <class Read>
Status add_to_link(LinkHandle handle, InputType type, Read read) noexcept {
  return with_driver([&] {
    auto& link = get<Link>(handle);
    if (type == InputType::nvvm)
      refuse_loudly(Status::not_supported, "linking LTO IR is not supported; link PTX instead");
    require(type >= InputType::cubin && type <= InputType::library);
    std::ranges::move(read(), std::back_inserter(link.units));
  });
}

}  // namespace

Status cuLinkCreate_v2(unsigned option_count, const JitOption* options, void** values, LinkHandle* link) noexcept {
  return with_context([&](Context&) {
    require(link != nullptr);
    *link = publish(Link{.logs = {option_count, options, values}}).handle;
  });
}

Status cuLinkAddData_v2(LinkHandle link, InputType type, const void* data, std::size_t bytes, const char* name,
                        unsigned /*option_count*/, const JitOption* /*options*/, void** /*values*/) noexcept {
  return add_to_link(link, type, [&] {
    std::string_view input(&at(static_cast<const char*>(data)), bytes);
    // Text ends at its NUL, and callers who rely on that often give no size.
    if (type == InputType::ptx) input = bytes == 0 ? input.data() : input.substr(0, input.find('\0'));
    return units_in(std::string(input), name != nullptr ? name : "");
  });
}

Status cuLinkAddFile_v2(LinkHandle link, InputType type, const char* path, unsigned /*option_count*/,
                        const JitOption* /*options*/, void** /*values*/) noexcept {
  return add_to_link(link, type, [&] { return units_in_file(path); });
}

Status cuLinkComplete(LinkHandle link, void** image, std::size_t* bytes) noexcept {
  return with_driver([&] {
    auto& found = get<Link>(link);
    const Code checked(found.units, found.logs);
    found.image = linked_image(found.units);
    at(image) = found.image.data();
    offer(bytes, found.image.size());
  });
}

Status cuLinkDestroy(LinkHandle link) noexcept {
  return with_driver([&] { revoke(get<Link>(link)); });
}

}  // namespace warpemu::cuda
