#pragma once

#include "../common.cuh"

// Prints a call and its result, and clears the last error.
#define SHOW(...) (show(#__VA_ARGS__, __VA_ARGS__), cudaGetLastError())
