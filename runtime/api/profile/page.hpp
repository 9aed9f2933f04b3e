// The parts of the HTML page. It has no script, and loads nothing.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/api/profile/profile.hpp"

namespace warpemu::internal::profile {

/// For an element's text or a quoted attribute. Whatever comes from a user's file goes through it.
[[nodiscard]] std::string escaped(std::string_view text);

/// The attribute that gives a cell of class `bar` its length.
[[nodiscard]] std::string bar_style(double part, double whole);

/// The id of the listing's row for one of a kernel's worst lines.
[[nodiscard]] std::string row_of_hotspot(std::size_t kernel, std::size_t rank, bool is_ptx);

/// The kernels are numbered from 1.
[[nodiscard]] std::string roofline_of(const Profile& profile);

/// The kernel's source, where that is known, and its PTX.
[[nodiscard]] std::string listings_of(const Kernel& kernel, std::size_t number, const Texts& texts);

}  // namespace warpemu::internal::profile
