# The syntax corpus goes through `warpemu check`, and the launches recorded on an H100 through libcuda.so.1.
set(check_syntax ${python} ${CMAKE_CURRENT_SOURCE_DIR}/syntax/check.py)
add_test(NAME syntax/corpus COMMAND ${check_syntax} -- ${warpemu} check)
add_test(NAME syntax/stress COMMAND ${check_syntax} --stress -- ${warpemu} check)
# It caps time and memory, so it runs alone and not under a sanitizer.
set_tests_properties(syntax/stress PROPERTIES RUN_SERIAL ON LABELS unsanitized)

# warpemu_replay(NAME SUITE [PREFIX...]) replays a suite behind a command prefix. Only whole kernels keep their
# tolerances: their results depend on the GPU's optimiser and on the order of its atomics.
function(warpemu_replay name suite)
  add_test(NAME reference/${name}
    COMMAND ${ARGN} ${loading_python} replay.py check ${suite}.tar.xz
            --driver $<TARGET_FILE:warpemu_cuda> $<$<NOT:$<STREQUAL:${suite},kernels>>:--strict>
    COMMAND_EXPAND_LISTS
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/reference)
  set_tests_properties(reference/${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

foreach(level avx512 avx2 baseline)
  warpemu_replay(instructions/${level} instructions ${CMAKE_CURRENT_SOURCE_DIR}/with_cpu ${level})
  warpemu_replay(corners/${level} corners ${CMAKE_CURRENT_SOURCE_DIR}/with_cpu ${level})
endforeach()
warpemu_replay(instructions/63-registers instructions env WARPEMU_MAX_REGS=63)
warpemu_replay(kernels kernels)
warpemu_replay(copies copies)

add_test(NAME textures/recorded COMMAND ${loading_python} replay.py check --driver $<TARGET_FILE:warpemu_cuda>
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/textures)
add_test(NAME textures/driver COMMAND env DRIVER=$<TARGET_FILE:warpemu_cuda> ${loading_python} test_driver.py
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/textures)

add_test(NAME occupancy COMMAND ${python} -B check.py ${warpemu} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/occupancy)
set_tests_properties(occupancy PROPERTIES LABELS unsanitized)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/reference reference/*.tar.xz)
list(TRANSFORM suites REPLACE [[\.tar\.xz$]] "")
foreach(suite IN LISTS suites)
  warpemu_replay(${suite}/jit ${suite} env WARPEMU_ENGINE=jit)
endforeach()
foreach(suite corners kernels)
  warpemu_replay(${suite}/jit/avx2 ${suite} ${CMAKE_CURRENT_SOURCE_DIR}/with_cpu avx2 env WARPEMU_ENGINE=jit)
endforeach()
