# What is installed beside the programs: libwarpemu.so, the CMake package, the manual, and the shells' completions.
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
set_target_properties(warpemu PROPERTIES EXPORT_NAME command)

# A project that fetches warpemu gets the names that find_package gives, and with them all that is loaded at run time.
add_library(warpemu::warpemu ALIAS warpemu_shared)
add_executable(warpemu::command ALIAS warpemu)
add_dependencies(warpemu warpemu_cudart12 warpemu_cudart13 warpemu_recorder)
if(TARGET warpemu-jit)
  add_dependencies(warpemu warpemu-jit)
  add_dependencies(warpemu_shared warpemu-jit)
endif()
include(warpemu-add-test.cmake)

install(TARGETS warpemu_shared warpemu EXPORT warpemu LIBRARY DESTINATION lib RUNTIME DESTINATION bin)
install(DIRECTORY ../include/warpemu DESTINATION include)
install(EXPORT warpemu NAMESPACE warpemu:: FILE warpemu-targets.cmake DESTINATION lib/cmake/warpemu)
write_basic_package_version_file(warpemu-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES warpemu-config.cmake warpemu-add-test.cmake ${CMAKE_CURRENT_BINARY_DIR}/warpemu-config-version.cmake
        DESTINATION lib/cmake/warpemu)

install(FILES completion.bash RENAME warpemu DESTINATION share/bash-completion/completions)
install(FILES completion.zsh RENAME _warpemu DESTINATION share/zsh/site-functions)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/warpemu)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/samples DESTINATION share/doc/warpemu
        PATTERN *mandelbrot.png EXCLUDE)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    OUTPUT warpemu.1
    COMMAND ${WARPEMU_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/manual_page.py $<TARGET_FILE:warpemu> warpemu.1
    DEPENDS manual_page.py warpemu
    VERBATIM)
  add_custom_target(warpemu_manual_page ALL DEPENDS warpemu.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warpemu.1 DESTINATION share/man/man1)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_VENDOR warpemu)
  set(CPACK_PACKAGE_CONTACT "The warpemu project")
  set(CPACK_PACKAGE_DESCRIPTION "Runs GPU kernels and CUDA programs on a CPU, with an H100's results.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libedit2)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS clang-19)
  include(CPack)
endif()
