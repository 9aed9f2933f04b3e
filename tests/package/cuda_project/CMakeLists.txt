# A user's CUDA project, whose tests run on the emulator: an installed one, or else one that is fetched.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 90)
project(fill LANGUAGES CXX CUDA)

include(FetchContent)
FetchContent_Declare(warpemu GIT_REPOSITORY "${WARPEMU_URL}" GIT_TAG main FIND_PACKAGE_ARGS)
FetchContent_MakeAvailable(warpemu)

add_executable(fill fill.cu)

enable_testing()
warpemu_add_test(NAME within COMMAND fill 32 "a b;c" OPTIONS --sanitize)
set_tests_properties(within PROPERTIES PASS_REGULAR_EXPRESSION "^a b.c: cudaSuccess, 31\n$")
warpemu_add_test(NAME beyond COMMAND fill 33 name)
set_tests_properties(beyond PROPERTIES PASS_REGULAR_EXPRESSION "out-of-bounds store")
