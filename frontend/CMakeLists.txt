find_package(Boost REQUIRED)
warpemu_layer(warpemu_frontend warpemu_isa Boost::headers)
