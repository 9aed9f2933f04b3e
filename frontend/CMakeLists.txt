find_package(Boost REQUIRED)
find_library(zstd zstd REQUIRED)
find_library(lz4 lz4 REQUIRED)
warpemu_layer(warpemu_frontend warpemu_isa Boost::headers ${zstd} ${lz4})
