# Tests that compile CUDA C++.
set(nvcc12 $ENV{HOME}/.cache/warpemu/cuda12/bin/nvcc)

# Programs that are built elsewhere cannot load a sanitized library.
function(warpemu_test_with name tools)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/needs ${tools} -- ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77
    LABELS unsanitized
    ENVIRONMENT "WARPEMU=${warpemu};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli;NVCC12=${nvcc12}")
endfunction()

set(unittest ${python} -B -m unittest)
warpemu_test_with(toolchain/device-code/nvcc nvcc ${unittest} test_device_code.WithNvcc)
warpemu_test_with(toolchain/device-code/clang clang-19 ${unittest} test_device_code.WithClang)
