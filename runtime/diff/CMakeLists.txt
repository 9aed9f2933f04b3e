# What differential testing needs apart from the command line.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(warpemu_diff STATIC ${sources})
target_link_libraries(warpemu_diff PUBLIC warpemu_api PRIVATE ${CMAKE_DL_LIBS})
