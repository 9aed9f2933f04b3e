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
