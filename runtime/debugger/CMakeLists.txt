# The debugger builds on the command line's jobs, and is one of its commands, so they are one library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(warpemu_cli PRIVATE ${sources})
