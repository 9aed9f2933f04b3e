# libcuda.so.1 has a folder of its own, so that an installation never shadows a real driver.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(warpemu_cuda SHARED ${sources})
target_link_libraries(warpemu_cuda PRIVATE warpemu_api)
# Its calls to itself must not go to another library with the same names.
target_link_options(warpemu_cuda PRIVATE LINKER:-Bsymbolic LINKER:--no-undefined)
warpemu_exports(warpemu_cuda ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(warpemu_cuda PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/warpemu)
install(TARGETS warpemu_cuda LIBRARY DESTINATION lib/warpemu)
