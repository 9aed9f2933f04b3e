# libcudart.so.12 and libcudart.so.13, beside the libcuda.so.1 that they call. All but versions/ is compiled once.
file(GLOB common_sources CONFIGURE_DEPENDS *.cpp calls/*.cpp)
add_library(warpemu_cudart_common OBJECT ${common_sources})
target_link_libraries(warpemu_cudart_common PUBLIC warpemu_isa)

foreach(version 12 13)
  set(library warpemu_cudart${version})
  add_library(${library} SHARED versions/cuda${version}.cpp)
  target_link_libraries(${library} PRIVATE warpemu_cudart_common warpemu_cuda)
  configure_file(exports.map.in exports${version}.map @ONLY)
  warpemu_exports(${library} ${CMAKE_CURRENT_BINARY_DIR}/exports${version}.map)
  # The version goes in the suffix: with SOVERSION, both libraries would make the link libcudart.so.
  set_target_properties(${library} PROPERTIES
    OUTPUT_NAME cudart
    SUFFIX .so.${version}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/warpemu
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH $ORIGIN)
  install(TARGETS ${library} LIBRARY DESTINATION lib/warpemu)
endforeach()
