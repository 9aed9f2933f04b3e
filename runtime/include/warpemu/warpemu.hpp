// The whole public API of warpemu.
#pragma once

#include <warpemu/buffer.hpp>
#include <warpemu/device.hpp>
#include <warpemu/error.hpp>
#include <warpemu/image.hpp>
#include <warpemu/launch.hpp>
#include <warpemu/module.hpp>
#include <warpemu/options.hpp>
#include <warpemu/stream.hpp>
