# The approximate instructions against a GPU's digests. The exhaustive test runs only under `ctest -C exhaustive`.
find_package(Threads REQUIRED)
add_executable(compare_approximations EXCLUDE_FROM_ALL compare.cpp)
target_include_directories(compare_approximations PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(compare_approximations PRIVATE Threads::Threads)
set_target_properties(compare_approximations PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(unit_tests compare_approximations)

set(compare compare_approximations ${CMAKE_CURRENT_SOURCE_DIR}/digests.txt)
add_test(NAME approximations/sample COMMAND ${compare})
add_test(NAME approximations/exhaustive COMMAND ${compare} --exhaustive CONFIGURATIONS exhaustive)
set_tests_properties(approximations/exhaustive PROPERTIES RUN_SERIAL ON TIMEOUT 7200)
