# The playground's server and page. `./dev test` installs Chromium, and the npm packages into this folder.
function(warpemu_playground_test name tools file)
  add_test(NAME playground/${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/programs/needs node ${tools} --
                                           env WARPEMU=${warpemu} ${ARGN} node ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  # A sanitizer's shadow memory would count against a worker's limit.
  set_tests_properties(playground/${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS unsanitized)
endfunction()

warpemu_playground_test(server "" server.test.js)
warpemu_playground_test(page "" page.test.js)
warpemu_playground_test(lessons "" lessons.test.js)
warpemu_playground_test(compiler/nvcc nvcc compiler.test.js CUDACXX=nvcc)
warpemu_playground_test(compiler/clang clang-19 compiler.test.js CUDACXX=clang-19)
