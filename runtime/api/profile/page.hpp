// The parts of the HTML page. It has no script, and loads nothing.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/api/profile/profile.hpp"

namespace warpemu::internal::profile {

/// For an element's text or a quoted attribute. Whatever comes from a user's file goes through it.
[[nodiscard]] std::string escaped(std::string_view text);

/// The kernels are numbered from 1.
[[nodiscard]] std::string roofline_of(const Profile& profile);

/// The kernel's source, where that can be read, and its PTX. The rows of its worst lines are `kNUMBER-w0` and so on.
[[nodiscard]] std::string listings_of(const Kernel& kernel, std::size_t number, const Texts& texts);

}  // namespace warpemu::internal::profile
