find_package(Boost REQUIRED)
find_package(TBB REQUIRED)
warpemu_layer(warpemu_emulator warpemu_isa)
target_link_libraries(warpemu_emulator PRIVATE Boost::headers TBB::tbb)

# g++ comes with libbacktrace, which gives the sanitizer the host's source lines. Without it they are offsets.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libbacktrace.a
  OUTPUT_VARIABLE backtrace_library OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(REPLACE_FILENAME backtrace_library include/backtrace.h OUTPUT_VARIABLE backtrace_header)
if(EXISTS "${backtrace_library}" AND EXISTS "${backtrace_header}")
  target_link_libraries(warpemu_emulator PRIVATE ${backtrace_library})
  set_source_files_properties(observers/sanitizer/memory/host_stack.cpp PROPERTIES
    COMPILE_DEFINITIONS WARPEMU_BACKTRACE_HEADER="${backtrace_header}")
endif()

# The hot handlers and the profiler's are plain loops for the compiler to vectorise. g++ would turn a copying loop into
# narrow moves, which stall the wide loads after them, and copy each loop for each kind of operand.
file(GLOB hot_sources interpreter/hot/*.cpp observers/profiler/counting.cpp observers/profiler/pricing.cpp)
if(NOT WARPEMU_SANITIZERS)
  set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS
    "-O3;$<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns;-fno-unswitch-loops>")
endif()

# A fuzzer learns nothing from what lanes compare, and listening would slow every kernel.
if(WARPEMU_SANITIZERS MATCHES fuzzer)
  foreach(layer warpemu_isa warpemu_emulator)
    target_compile_options(${layer} PRIVATE -fno-sanitize-coverage=trace-cmp,stack-depth)
  endforeach()
endif()

# The thread sanitizer cannot see how TBB hands a task over. All that workers share goes through the scheduler's lock.
if(WARPEMU_SANITIZERS MATCHES thread)
  set_source_files_properties(scheduler/threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
  target_compile_options(warpemu_emulator PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()
