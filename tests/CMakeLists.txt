find_package(doctest REQUIRED)
set(python ${WARPEMU_PYTHON})

# Another program can load a sanitized library only when the sanitizer, and the C++ library that it wraps, came first.
set(preloading "")
if(WARPEMU_SANITIZERS)
  set(preloading env LD_PRELOAD=${sanitizer_library}:libstdc++.so.6 ASAN_OPTIONS=detect_leaks=0)
endif()
# A Python that can load this build's libraries.
if(CMAKE_CROSSCOMPILING)
  set(loading_python ${CMAKE_CROSSCOMPILING_EMULATOR} ${CMAKE_SYSROOT}/usr/bin/python3)
else()
  set(loading_python ${preloading} ${python})
endif()

# ctest reads this file first, so that no test uses or fills the user's cache of compiled kernels.
set(environment_file ${CMAKE_CURRENT_BINARY_DIR}/environment.cmake)
list(JOIN preloading " " preloading_line)
file(CONFIGURE OUTPUT ${environment_file} @ONLY CONTENT [[
set(ENV{XDG_CACHE_HOME} "@CMAKE_CURRENT_BINARY_DIR@/cache")
set(ENV{PRELOADING} "@preloading_line@")
]])
set_directory_properties(PROPERTIES TEST_INCLUDE_FILES ${environment_file})

add_library(test_main OBJECT EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)

# The unit tests under tests/FOLDER become one program, NAME_tests. Tests compile unoptimised to keep the build short.
function(warpemu_unit_tests name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${name}_tests PRIVATE test_main ${ARGN})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name}_tests PRIVATE -O0)
  target_compile_definitions(${name}_tests PRIVATE WARPEMU_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME unit/${name} COMMAND ${name}_tests)
  if(NOT CMAKE_CROSSCOMPILING)
    add_dependencies(unit_tests ${name}_tests)
  endif()
endfunction()

function(warpemu_has_racy_kernels)
  set_tests_properties(${ARGN} PROPERTIES ENVIRONMENT_MODIFICATION
    TSAN_OPTIONS=string_append::suppressions=${PROJECT_SOURCE_DIR}/tests/tsan_racy_kernels.supp)
endfunction()

add_custom_target(unit_tests)
warpemu_unit_tests(isa isa warpemu_isa)
warpemu_unit_tests(frontend frontend warpemu_frontend)
warpemu_unit_tests(emulator emulator warpemu_api)
warpemu_unit_tests(api runtime/api warpemu_api)
if(TARGET warpemu-jit)
  add_dependencies(emulator_tests warpemu-jit)
  add_dependencies(api_tests warpemu-jit)
endif()

find_package(TBB REQUIRED)
warpemu_unit_tests(tbb_host tbb_host warpemu_shared TBB::tbb fmt::fmt)
set_tests_properties(unit/tbb_host PROPERTIES LABELS unsanitized TIMEOUT 60)

add_subdirectory(conformance/approximations)

warpemu_unit_tests(cuda runtime/cuda warpemu_cuda)
add_test(NAME cudart COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/runtime/cudart/test_libraries.py
                             $<TARGET_FILE_DIR:warpemu_cuda>)
set_tests_properties(cudart PROPERTIES LABELS unsanitized)

warpemu_unit_tests(cli runtime/cli warpemu_cli warpemu_api)
target_compile_definitions(cli_tests PRIVATE DOCTEST_CONFIG_VOID_CAST_EXPRESSIONS)
warpemu_unit_tests(debugger runtime/debugger warpemu_cli warpemu_api)
target_compile_definitions(debugger_tests PRIVATE DOCTEST_CONFIG_VOID_CAST_EXPRESSIONS)

set(warpemu $<TARGET_FILE:warpemu>)
add_test(NAME cli COMMAND ${python} -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/cli)
set_tests_properties(cli PROPERTIES ENVIRONMENT WARPEMU=${warpemu})
warpemu_has_racy_kernels(cli)
add_subdirectory(conformance)
add_subdirectory(samples)
add_subdirectory(programs)
add_subdirectory(sanitizer)
add_subdirectory(profiler)
add_subdirectory(recordings)
add_subdirectory(diff)
add_subdirectory(playground)
add_subdirectory(fuzz)

add_test(NAME package COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/package/test_package.py ${PROJECT_BINARY_DIR})
set_tests_properties(package PROPERTIES LABELS unsanitized)

add_executable(launch_benchmark EXCLUDE_FROM_ALL bench/launches.cpp)
target_link_libraries(launch_benchmark PRIVATE warpemu_shared fmt::fmt warpemu_cuda)
target_include_directories(launch_benchmark PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(launch_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME lint COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/lint/test_includes.py)
