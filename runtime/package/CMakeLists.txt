# libwarpemu.so and its headers, for find_package(warpemu).
include(CMakePackageConfigHelpers)

add_library(warpemu_shared SHARED)
target_link_libraries(warpemu_shared PRIVATE warpemu_api)
target_compile_features(warpemu_shared PUBLIC cxx_std_20)
target_include_directories(warpemu_shared PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>
  $<INSTALL_INTERFACE:include>)
warpemu_exports(warpemu_shared ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(warpemu_shared PROPERTIES
  OUTPUT_NAME warpemu
  EXPORT_NAME warpemu
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})

install(TARGETS warpemu_shared EXPORT warpemu LIBRARY DESTINATION lib)
install(DIRECTORY ../include/warpemu DESTINATION include)
install(EXPORT warpemu NAMESPACE warpemu:: FILE warpemu-config.cmake DESTINATION lib/cmake/warpemu)
write_basic_package_version_file(warpemu-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warpemu-config-version.cmake DESTINATION lib/cmake/warpemu)
