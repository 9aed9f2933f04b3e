# Tests that compile CUDA C++.
set(nvcc12 $ENV{HOME}/.cache/warpemu/cuda12/bin/nvcc)

function(warpemu_test_with name tools)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/needs ${tools} -- ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77
    ENVIRONMENT "WARPEMU=${warpemu};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli;NVCC12=${nvcc12}")
  # These start programs of their own, without the preloading that a sanitized library needs.
  if(NOT name MATCHES ^program/)
    set_tests_properties(${name} PROPERTIES LABELS unsanitized)
  endif()
endfunction()

set(unittest ${python} -B -m unittest)
warpemu_test_with(toolchain/device-code/nvcc nvcc ${unittest} test_device_code.WithNvcc)
warpemu_test_with(toolchain/device-code/clang clang-19 ${unittest} test_device_code.WithClang)
warpemu_test_with(toolchain/nvcc nvcc ${unittest} test_builds.Nvcc)
warpemu_test_with(toolchain/machine-model nvcc ${unittest} test_machine_model)
warpemu_test_with(toolchain/cmake "nvcc;make" ${unittest} test_builds.CMake)
warpemu_test_with(toolchain/cuda-12 "${nvcc12};clang++-19" ${unittest} test_builds.Cuda12)
warpemu_test_with(toolchain/mpi "nvcc;mpirun;mpicxx" ${unittest} test_builds.Mpi)
warpemu_test_with(hard-use/repetition nvcc ${unittest} test_hard_use.Repetition)
warpemu_test_with(hard-use/exhaustion nvcc ${unittest} test_hard_use.Exhaustion)
warpemu_test_with(hard-use/guest nvcc ${unittest} test_hard_use.Guest)

# Whole programs against their expected output.
set(programs ${PROJECT_SOURCE_DIR}/tests/conformance/programs)
# These fault or misuse the API on purpose, which the sanitizer reports.
set(misbehaving "^api/|/(sticky_error|device_assert|error_codes)$")
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${programs} ${programs}/*/*.cu)
foreach(source IN LISTS sources)
  cmake_path(REMOVE_EXTENSION source OUTPUT_VARIABLE name)
  set(check ${python} -B ${programs}/check.py --timeout 300 --only ^${name}$)
  warpemu_test_with(program/${name} nvcc ${check} -- ${warpemu} exec ${preloading})
  # These run no kernel that does anything.
  if(name MATCHES ^rules/)
    continue()
  endif()
  warpemu_test_with(program/${name}/1-thread nvcc ${check} -- ${warpemu} exec --threads 1 ${preloading})
  warpemu_test_with(program/${name}/jit nvcc ${check} -- ${warpemu} exec --engine jit ${preloading})
  if(NOT name MATCHES ${misbehaving})
    warpemu_test_with(program/${name}/sanitize nvcc ${check} -- ${warpemu} exec --sanitize ${preloading})
  endif()
  if(name MATCHES ^api/)
    warpemu_test_with(program/${name}/cuda-12 ${nvcc12} ${check} --nvcc ${nvcc12} -- ${warpemu} exec ${preloading})
  endif()
endforeach()

add_test(NAME cuda_coverage COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/coverage.py $<TARGET_FILE_DIR:warpemu_cuda>
                                    --check ${PROJECT_SOURCE_DIR}/docs/cuda-coverage.md)
