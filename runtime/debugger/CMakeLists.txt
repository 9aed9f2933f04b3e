# The debugger builds on the command line's jobs, and is one of its commands, so they are one library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(warpemu_cli PRIVATE ${sources})

# libedit is loaded at run time, so only its header is needed.
find_path(WARPEMU_LIBEDIT_INCLUDE histedit.h REQUIRED)
if(NOT WARPEMU_LIBEDIT_INCLUDE IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  target_include_directories(warpemu_cli SYSTEM PRIVATE ${WARPEMU_LIBEDIT_INCLUDE})
endif()
