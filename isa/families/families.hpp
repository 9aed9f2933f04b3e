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
extern const Family approximate;
extern const Family convert;
extern const Family video;
extern const Family warp;
extern const Family memory;
extern const Family addresses;
extern const Family atomic;
extern const Family control;
extern const Family launches;
extern const Family barriers;
extern const Family copies;
extern const Family textures;
extern const Family matrix_mma;
extern const Family matrix_wmma;
extern const Family matrix_wgmma;
extern const Family unsupported;

/// In the order of the reference.
inline constexpr std::array all = {
    &integer,  &bits,   &compare,  &floating,   &half,        &approximate,  &convert,
    &video,    &warp,   &memory,   &addresses,  &atomic,      &control,      &launches,
    &barriers, &copies, &textures, &matrix_mma, &matrix_wmma, &matrix_wgmma, &unsupported,
};

}  // namespace warpemu::isa::families
