warpemu_layer(warpemu_isa fmt::fmt)
