// The families of the instruction table. Each is defined in the file of its name.
#pragma once

#include <array>

#include "isa/form.hpp"

namespace warpemu::isa::families {

extern const Family warp;

/// In the order of the reference.
inline constexpr std::array all = {
    &warp,
};

}  // namespace warpemu::isa::families
