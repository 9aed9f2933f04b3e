# warpemu-jit, which turns the JIT's text into machine code. Without LLVM, warpemu has the interpreter alone.
file(GLOB llvm_prefixes /usr/lib/llvm-19 /usr/lib/llvm-[2-9][0-9])
find_path(WARPEMU_LLVM_HEADERS llvm-c/Transforms/PassBuilder.h HINTS ${llvm_prefixes} PATH_SUFFIXES include)
find_library(WARPEMU_LLVM_LIBRARY LLVM HINTS ${WARPEMU_LLVM_HEADERS}/../lib)
if(NOT WARPEMU_LLVM_HEADERS OR NOT WARPEMU_LLVM_LIBRARY OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  message(WARNING "The JIT is not built: it needs LLVM 19 or later, and an x86-64 host.")
  return()
endif()

find_package(Threads REQUIRED)
add_executable(warpemu-jit main.cpp image.cpp)
target_include_directories(warpemu-jit PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(warpemu-jit SYSTEM PRIVATE ${WARPEMU_LLVM_HEADERS})
target_link_libraries(warpemu-jit PRIVATE ${WARPEMU_LLVM_LIBRARY} Threads::Threads)
set_target_properties(warpemu-jit PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/warpemu
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS warpemu-jit RUNTIME DESTINATION lib/warpemu)
