# libFuzzer's targets. Every build knows their sources, for the sake of lint, but only the asan preset can link them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzzer EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fuzzer PRIVATE warpemu_cli warpemu_api)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer -static-libsan)
target_compile_options(fuzzer PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=fuzzer-no-link>)
if(NOT WARPEMU_SANITIZERS MATCHES fuzzer)
  return()
endif()
add_dependencies(unit_tests fuzzer)
if(TARGET warpemu-jit)
  add_dependencies(fuzzer warpemu-jit)
endif()

# A short, seeded run shows that a target still works, and that its seeds pass.
function(warpemu_fuzz target runs)
  add_test(NAME fuzz/${target} COMMAND ${ARGN} ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py $<TARGET_FILE:fuzzer>
                                       ${target} -seed=1 -runs=${runs})
  set_tests_properties(fuzz/${target} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

foreach(target ptx npy table launch-file device-file expression recording kernel)
  warpemu_fuzz(${target} 1000)
endforeach()
foreach(target fat-binary cubin)
  warpemu_fuzz(${target} 10000 ${PROJECT_SOURCE_DIR}/tests/programs/needs nvcc --)
endforeach()
warpemu_fuzz(engines 0)
