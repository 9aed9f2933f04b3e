// The families of the instruction table. Each is defined in the file of its name.
#pragma once

#include <array>

#include "isa/form.hpp"

namespace warpemu::isa::families {

extern const Family integer;
extern const Family bits;
extern const Family compare;
extern const Family floating;
extern const Family half;
extern const Family convert;
extern const Family warp;

/// In the order of the reference.
inline constexpr std::array all = {
    &integer, &bits, &compare, &floating, &half, &convert, &warp,
};

}  // namespace warpemu::isa::families
