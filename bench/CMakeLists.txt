find_package(CLI11 REQUIRED GLOBAL)

# The benchmark opens every library at run time, fftlift included, and links none.
fftlift_module(bench
  SOURCES libraries/fftw_build.cpp libraries/mkl_transform.cpp libraries/planner_call.cpp libraries/transform.cpp
    harness/benchmark.cpp harness/measured_plans.cpp harness/timing_request.cpp harness/worker.cpp
    results/mix.cpp results/results.cpp results/summary.cpp results/table.cpp
    shapes/sweep.cpp
    timing/memory_speed.cpp timing/timing.cpp timing/workload.cpp
  USES fftlift_client fftlift_verify)
target_include_directories(fftlift_bench PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include/fftlift)

if(FFTLIFT_TESTS AND NOT FFTLIFT_SANITIZED)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    find_path(FFTLIFT_STOCK_INCLUDE_DIR fftw3.f03 REQUIRED)
    # A target of its own, so that it sees FFTW's include file and not ours.
    add_library(fftlift_f2003_calls OBJECT libraries/f2003_calls.F90)
    target_compile_options(fftlift_f2003_calls PRIVATE -I${FFTLIFT_STOCK_INCLUDE_DIR})
    set_target_properties(fftlift_f2003_calls PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    add_executable(fftlift_linked_program harness/linked_program.cpp)
    target_link_libraries(fftlift_linked_program PRIVATE fftlift_bench fftlift_f2003_calls
      -Wl,--push-state,--no-as-needed -lfftw3_omp -lfftw3f_omp -lfftw3 -lfftw3f -Wl,--pop-state)
    # It looks its Fortran routines up by name, and exports nothing else.
    target_link_options(fftlift_linked_program PRIVATE -rdynamic -Wl,--exclude-libs,ALL -static-libstdc++)
  endif()
endif()

if(FFTLIFT_TESTS AND NOT FFTLIFT_SANITIZED)
  add_subdirectory(programs)
  if(FFTLIFT_HAS_MPI)
    add_subdirectory(mpi)
  endif()
  if(FFTLIFT_HAS_CUDA)
    add_subdirectory(device)
  endif()
endif()

if(FFTLIFT_TESTS)
  add_subdirectory(fit)
endif()
