include(${CMAKE_CURRENT_LIST_DIR}/warpemu-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/warpemu-add-test.cmake)
