# warpemu_add_test(NAME name COMMAND program [argument...] [OPTIONS option...] [WORKING_DIRECTORY folder])
#
# Adds a test that runs the program under `warpemu exec`, with these options of exec's. A program that is a target of
# this project is linked with the shared CUDA runtime, which warpemu can replace.
function(warpemu_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" "NAME;WORKING_DIRECTORY" "COMMAND;OPTIONS")
  if(NOT DEFINED test_NAME OR NOT DEFINED test_COMMAND OR DEFINED test_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: warpemu_add_test(NAME name COMMAND program [argument...] [OPTIONS option...] "
                        "[WORKING_DIRECTORY folder])")
  endif()
  if(NOT DEFINED test_WORKING_DIRECTORY)
    set(test_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()

  list(GET test_COMMAND 0 program)
  if(TARGET "${program}")
    get_target_property(original "${program}" ALIASED_TARGET)
    if(original)
      set(program "${original}")
    endif()
    set_target_properties("${program}" PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
    # As text, since list() would lose the escapes of any semicolons in the arguments.
    string(REGEX REPLACE "^[^;]+(.*)$" "$<TARGET_FILE:${program}>\\1" test_COMMAND "${test_COMMAND}")
  endif()
  add_test(NAME "${test_NAME}" COMMAND warpemu::command exec ${test_OPTIONS} -- ${test_COMMAND}
           WORKING_DIRECTORY "${test_WORKING_DIRECTORY}")
endfunction()
