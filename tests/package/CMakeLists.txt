# A user's project, which test_package.py builds against an installed copy of warpemu.
cmake_minimum_required(VERSION 3.25)
project(squares LANGUAGES CXX)

find_package(warpemu 0.1 REQUIRED)
add_executable(squares squares.cpp)
target_link_libraries(squares PRIVATE warpemu::warpemu)
