# What differential testing needs apart from the command line.
find_package(nlohmann_json REQUIRED)
find_path(WARPEMU_XXHASH_HEADERS xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(warpemu_diff STATIC ${sources} ../cuda/fault_status.cpp ../cuda/memory/descriptions.cpp)
target_include_directories(warpemu_diff SYSTEM PRIVATE ${WARPEMU_XXHASH_HEADERS})
target_link_libraries(warpemu_diff PUBLIC warpemu_api PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
