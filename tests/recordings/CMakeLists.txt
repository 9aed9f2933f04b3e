# `record` and `replay`. Python cannot load a sanitized library.
foreach(command record replay)
  add_test(NAME recordings/${command} COMMAND ${python} -B -m unittest test_${command}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(recordings/${command} PROPERTIES
    LABELS unsanitized
    ENVIRONMENT "WARPEMU=${warpemu};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
