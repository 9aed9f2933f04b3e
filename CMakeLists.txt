cmake_minimum_required(VERSION 3.25)
project(warpemu VERSION 0.1.0 DESCRIPTION "A functional SIMT emulator for PTX" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A contracted a * b + c would round once where PTX asks for twice.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)

set(WARPEMU_SANITIZERS "" CACHE STRING "What to build with -fsanitize=, such as address,undefined")
if(WARPEMU_SANITIZERS)
  add_compile_options(-fsanitize=${WARPEMU_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WARPEMU_SANITIZERS})
  if(WARPEMU_SANITIZERS MATCHES thread)
    set(sanitizer tsan)
  else()
    set(sanitizer asan)
  endif()
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${sanitizer}.so
    OUTPUT_VARIABLE sanitizer_library OUTPUT_STRIP_TRAILING_WHITESPACE)
  # As with g++, programs and libraries share one copy of the sanitizer.
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.${sanitizer}-${CMAKE_SYSTEM_PROCESSOR}.so
      OUTPUT_VARIABLE sanitizer_library OUTPUT_STRIP_TRAILING_WHITESPACE)
    cmake_path(GET sanitizer_library PARENT_PATH sanitizer_folder)
    add_link_options(-shared-libsan LINKER:-rpath,${sanitizer_folder})
    # clang looks for a mark of a function's type before calling it through a pointer. The JIT's code has none, and
    # the Driver API is a C ABI, whose callers may declare a function in other types than its own.
    add_compile_options(-fno-sanitize=function)
  endif()
endif()

# Whatever build a user's own project is, its tests should not wait for an emulator that is not optimised.
if(NOT PROJECT_IS_TOP_LEVEL OR NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()

find_package(fmt REQUIRED)
# The system's Python comes first, since it is the one that sees Debian's python3-numpy.
find_program(WARPEMU_PYTHON NAMES python3 HINTS /usr/bin REQUIRED)

# A layer is every source file under the current folder, linked against the layers and libraries it may use.
function(warpemu_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# A shared library exports only what `map` lists. It stays loaded after dlclose, since its threads run its code.
function(warpemu_exports library map)
  target_link_options(${library} PRIVATE LINKER:--version-script=${map} LINKER:-z,nodelete)
  set_property(TARGET ${library} APPEND PROPERTY LINK_DEPENDS ${map})
endfunction()

add_subdirectory(isa)
add_subdirectory(frontend)
add_subdirectory(emulator)
add_subdirectory(runtime)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
option(BUILD_TESTING "Configure the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
