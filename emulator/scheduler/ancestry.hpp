// The launches that led to a fault.
#pragma once

#include "emulator/fault.hpp"

namespace warpemu::emulator {

struct Grid;

/// Adds notes on the grids above one that has started, nearest first. Needs the scheduler's lock.
void add_ancestry(Fault& fault, const Grid& grid);

}  // namespace warpemu::emulator
