# What needs no command line: reaching a real GPU, and the format of recordings.
file(GLOB sources CONFIGURE_DEPENDS gpu/*.cpp recording/*.cpp)
add_library(warpemu_diff STATIC ${sources})
target_link_libraries(warpemu_diff PUBLIC warpemu_api PRIVATE ${CMAKE_DL_LIBS})
