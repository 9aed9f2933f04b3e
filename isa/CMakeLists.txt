warpemu_layer(warpemu_isa fmt::fmt)
add_subdirectory(devices)
