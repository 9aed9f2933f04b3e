# A user's project, which knows nothing of warpemu.
cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES CXX CUDA)

add_executable(probe ../probe.cu)
set_target_properties(probe PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

enable_testing()
add_test(NAME squares COMMAND probe)
set_tests_properties(squares PROPERTIES PASS_REGULAR_EXPRESSION "^1 4 9 16\n$")
