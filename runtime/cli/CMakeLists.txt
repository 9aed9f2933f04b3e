# The `warpemu` program. All but its main function is a library, which the unit tests link too.
find_package(Boost REQUIRED COMPONENTS program_options)
find_package(PNG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)

file(READ toolchain/prelude.cuh prelude)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS toolchain/prelude.cuh)
file(CONFIGURE OUTPUT prelude.cpp @ONLY CONTENT [[
#include "runtime/cli/toolchain/prelude.hpp"
const std::string_view warpemu::cli::clang_prelude = R"prelude(@prelude@)prelude";
]])

add_library(warpemu_cli STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/prelude.cpp)
target_link_libraries(warpemu_cli PUBLIC warpemu_diff warpemu_api
                                  PRIVATE Boost::program_options PNG::PNG)

add_executable(warpemu main.cpp)
target_link_libraries(warpemu PRIVATE warpemu_cli warpemu_api)
target_compile_definitions(warpemu PRIVATE WARPEMU_VERSION="${PROJECT_VERSION}")
