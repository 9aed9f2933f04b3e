# Each file in cases/ holds faulty kernels and their corrections.
file(GLOB cases CONFIGURE_DEPENDS cases/*.ptx cases/*.cu)
foreach(file IN LISTS cases)
  cmake_path(GET file STEM name)
  set(check ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_cases.py ${warpemu} ${file})
  if(file MATCHES "\\.ptx$")
    add_test(NAME sanitizer/${name} COMMAND ${check})
    warpemu_has_racy_kernels(sanitizer/${name})
  else()
    add_test(NAME sanitizer/${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/programs/needs nvcc -- ${check})
    set_tests_properties(sanitizer/${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS unsanitized)
  endif()
endforeach()

# Whole programs, each with one bug.
file(GLOB programs CONFIGURE_DEPENDS faulty/*.cu)
foreach(file IN LISTS programs)
  cmake_path(GET file STEM name)
  add_test(NAME sanitizer/faulty/${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/programs/needs nvcc --
           ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_faulty.py ${warpemu} ${file})
  set_tests_properties(sanitizer/faulty/${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS unsanitized)
endforeach()
