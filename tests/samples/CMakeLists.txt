# Every sample checks its own results, from the PTX that its launch file names and from any compiler output beside it.
set(samples ${PROJECT_SOURCE_DIR}/samples)

function(warpemu_sample name)
  add_test(NAME sample/${name} COMMAND warpemu run ${ARGN} --save-dir ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME sample/${name}/jit COMMAND warpemu run ${ARGN} --save-dir ${CMAKE_CURRENT_BINARY_DIR} --engine jit)
  add_test(NAME sample/${name}/sanitize COMMAND warpemu run ${ARGN} --save-dir ${CMAKE_CURRENT_BINARY_DIR} --sanitize)
endfunction()

file(GLOB launch_files CONFIGURE_DEPENDS RELATIVE ${samples} ${samples}/*/launch.toml)
foreach(file IN LISTS launch_files)
  cmake_path(GET file PARENT_PATH name)
  warpemu_sample(${name} ${samples}/${name})
  add_test(NAME schedules/${name}
           COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/check_schedules.py ${warpemu} ${samples}/${name})
endforeach()

file(GLOB compiled_files CONFIGURE_DEPENDS RELATIVE ${samples} ${samples}/*/*.nvcc.ptx)
foreach(file IN LISTS compiled_files)
  cmake_path(GET file PARENT_PATH name)
  warpemu_sample(${name}/nvcc ${samples}/${name} ${samples}/${file})
endforeach()

warpemu_sample(spill/63-registers ${samples}/spill --max-regs 63)
