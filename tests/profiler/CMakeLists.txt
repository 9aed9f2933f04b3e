foreach(name IN ITEMS counts estimates reports.Reports reports.Options reports.Programs recordings)
  string(TOLOWER ${name} label)
  string(REGEX REPLACE ".*\\." "" label ${label})
  add_test(NAME profiler/${label} COMMAND ${python} -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(profiler/${label} PROPERTIES
    ENVIRONMENT "WARPEMU=${warpemu};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
# Python cannot load a sanitized library.
set_tests_properties(profiler/programs profiler/recordings PROPERTIES LABELS unsanitized)
warpemu_has_racy_kernels(profiler/estimates)
