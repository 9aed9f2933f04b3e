# The C++ API. The command line, libwarpemu.so and libcuda.so.1 each link it statically.
find_package(tomlplusplus REQUIRED)
file(GLOB_RECURSE api_sources CONFIGURE_DEPENDS api/*.cpp)
add_library(warpemu_api OBJECT ${api_sources})
target_include_directories(warpemu_api PUBLIC include)
target_link_libraries(warpemu_api PUBLIC warpemu_frontend warpemu_emulator)

add_subdirectory(compiler)
add_subdirectory(package)
add_subdirectory(cuda)
add_subdirectory(cudart)
add_subdirectory(diff)
add_subdirectory(cli)
add_subdirectory(debugger)
