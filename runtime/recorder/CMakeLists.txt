# The libcuda.so.1 that `warpemu record` puts between a program and the real driver.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(warpemu_recorder SHARED ${sources} ../cuda/exports/choice.cpp ../cuda/guest/output.cpp)
target_link_libraries(warpemu_recorder PRIVATE warpemu_diff warpemu_api)
target_link_options(warpemu_recorder PRIVATE LINKER:-Bsymbolic LINKER:--no-undefined)
warpemu_exports(warpemu_recorder ${PROJECT_SOURCE_DIR}/runtime/cuda/exports.map)
set_target_properties(warpemu_recorder PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/warpemu/recorder)
install(TARGETS warpemu_recorder LIBRARY DESTINATION lib/warpemu/recorder)
