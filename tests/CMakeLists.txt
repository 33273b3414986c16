find_package(Catch2 REQUIRED)

add_subdirectory(support)

# fftlift_test(NAME SOURCES file... USES target...) builds the Catch2 program test_NAME and has ctest run it.
function(fftlift_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;USES;ARGUMENTS")
  add_executable(test_${name} ${test_SOURCES})
  target_link_libraries(test_${name} PRIVATE fftlift_catch ${test_USES})
  add_test(NAME ${name} COMMAND test_${name} ${test_ARGUMENTS})
endfunction()

# fftlift_script_cases(GROUP SCRIPT COMMAND...) has ctest run "COMMAND NAME" for each function case_NAME of a script.
function(fftlift_script_cases group script)
  file(STRINGS ${script} cases REGEX "^case_[a-z0-9_]+\\(")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  list(TRANSFORM cases REPLACE "^case_([a-z0-9_]+).*" "\\1")
  foreach(name IN LISTS cases)
    add_test(NAME ${group}.${name} COMMAND ${ARGN} ${name})
    set_tests_properties(${group}.${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

add_subdirectory(core)
add_subdirectory(cpu)
add_subdirectory(api)
if(FFTLIFT_HAS_CUDA)
  add_subdirectory(cuda)
endif()
# A sanitizer's runtime must be the first library in a process, which rules out preloading and foreign hosts.
if(NOT FFTLIFT_SANITIZED)
  add_subdirectory(programs)
  add_subdirectory(package)
endif()
add_subdirectory(cli)
# Ranks that wait by spinning take minutes under ThreadSanitizer.
if(FFTLIFT_HAS_MPI AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize=thread)
  add_subdirectory(mpi)
endif()
