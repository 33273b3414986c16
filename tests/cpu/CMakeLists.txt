fftlift_test(cpu SOURCES memory_test.cpp promises_test.cpp results_test.cpp strips_test.cpp symmetry_test.cpp
  USES fftlift_cpu fftlift_test_support ARGUMENTS ~[threads])
add_test(NAME cpu_threads COMMAND test_cpu [threads])
target_link_options(test_cpu PRIVATE LINKER:--wrap=posix_memalign,--wrap=_Znwm)

find_library(FFTLIFT_FFTW_QUAD fftw3q)
if(FFTLIFT_FFTW_QUAD)
  fftlift_test(cpu_accuracy SOURCES accuracy_test.cpp USES fftlift_cpu fftlift_test_support -lfftw3 -lfftw3f -lfftw3l
    ${FFTLIFT_FFTW_QUAD})
  # FFTW's header declares quad precision only to GCC.
  set_target_properties(test_cpu_accuracy PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
else()
  message(STATUS "FFTW has no quad precision here, so the CPU engine's rounding is not compared with it.")
endif()

foreach(build IN ITEMS baseline_f32 baseline_f64 avx2_single_f32 avx2_single_f64 avx2_f32 avx2_f64 avx512_f32 avx512_f64)
  if(TARGET fftlift_kernels_${build} AND NOT FFTLIFT_SANITIZED)
    add_test(NAME cpu.symbols_${build} COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DBUILD=${build}
      "-DOBJECTS=$<TARGET_OBJECTS:fftlift_kernels_${build}>" -P ${CMAKE_CURRENT_SOURCE_DIR}/SharedSymbols.cmake)
  endif()
endforeach()

fftlift_test(fit SOURCES fit_test.cpp USES fftlift_fitting fftlift_cpu fftlift_test_support)
