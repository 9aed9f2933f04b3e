# `record` and `replay`. Other programs cannot load a sanitized recorder.
function(warpemu_recorder_test name)
  add_test(NAME recordings/${name} COMMAND ${ARGN} ${python} -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(recordings/${name} PROPERTIES
    SKIP_RETURN_CODE 77
    LABELS unsanitized
    ENVIRONMENT "WARPEMU=${warpemu};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endfunction()

warpemu_recorder_test(record)
warpemu_recorder_test(replay)
warpemu_recorder_test(samples)
warpemu_recorder_test(programs ${PROJECT_SOURCE_DIR}/tests/programs/needs nvcc --)

# Under `record`, our libcudart stands on NVIDIA's driver.
add_library(reset_driver MODULE EXCLUDE_FROM_ALL reset_driver.cpp)
target_link_libraries(reset_driver PRIVATE warpemu_cuda)
set_target_properties(reset_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(unit_tests reset_driver)
add_test(NAME recordings/reset
         COMMAND ${PROJECT_SOURCE_DIR}/tests/programs/needs nvcc --
                 ${python} -B ${PROJECT_SOURCE_DIR}/tests/conformance/programs/check.py --only "device_query|with_driver" --
                 ${warpemu} exec env LD_PRELOAD=$<TARGET_FILE:reset_driver>)
set_tests_properties(recordings/reset PROPERTIES SKIP_RETURN_CODE 77 LABELS unsanitized)
