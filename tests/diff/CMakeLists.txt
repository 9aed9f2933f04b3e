# `diff` and `fuzz`, with a wrong driver in the place of a GPU's.
add_library(wrong_driver MODULE EXCLUDE_FROM_ALL wrong_driver.cpp)
target_link_libraries(wrong_driver PRIVATE warpemu_cuda ${CMAKE_DL_LIBS})
target_link_options(wrong_driver PRIVATE LINKER:--no-as-needed)
set_target_properties(wrong_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(unit_tests wrong_driver)

foreach(name diff locate fuzz)
  add_test(NAME differential/${name} COMMAND ${python} -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(differential/${name} PROPERTIES ENVIRONMENT
    "WARPEMU=${warpemu};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli;WRONG_DRIVER=$<TARGET_FILE:wrong_driver>")
  # Under `--locate`, all that does not fit in the log goes to one record.
  warpemu_has_racy_kernels(differential/${name})
endforeach()
