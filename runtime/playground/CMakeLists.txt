# `warpemu playground`: the server, its workers, and the page, which is built in.
find_package(Boost REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(WARPEMU_CODEMIRROR lib/codemirror.js PATHS /usr/share/javascript/codemirror REQUIRED
          DOC "The folder of CodeMirror 5")

set(samples ${PROJECT_SOURCE_DIR}/samples)
file(GLOB_RECURSE bundled CONFIGURE_DEPENDS page/* ${samples}/*.ptx ${samples}/*.cu ${samples}/*.toml ${samples}/*.csv)
add_custom_command(
  OUTPUT assets.cpp
  COMMAND ${WARPEMU_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/bundle.py ${WARPEMU_CODEMIRROR} ${samples} assets.cpp
  DEPENDS bundle.py ${bundled} ${samples}/README.md
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(warpemu_playground STATIC ${sources} assets.cpp)
target_link_libraries(warpemu_playground PUBLIC warpemu_cli PRIVATE Boost::headers nlohmann_json::nlohmann_json)
# None of it is hot, and the first build should be short.
target_compile_options(warpemu_playground PRIVATE -O1)
target_link_libraries(warpemu PRIVATE warpemu_playground)
