find_package(CLI11 REQUIRED GLOBAL)

# The benchmark opens every library at run time, fftlift included, and links none.
fftlift_module(bench
  SOURCES benchmark.cpp checksum.cpp measured_plans.cpp mkl_transform.cpp planner_call.cpp results.cpp service.cpp
    summary.cpp sweep.cpp table.cpp timing.cpp transform.cpp worker.cpp workload.cpp
  USES fftlift_problem ${CMAKE_DL_LIBS})
target_include_directories(fftlift_bench PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include/fftlift)

if(FFTLIFT_TESTS AND NOT FFTLIFT_SANITIZED)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    find_path(FFTLIFT_STOCK_INCLUDE_DIR fftw3.f03 REQUIRED)
    # A target of its own, so that it sees FFTW's include file and not ours.
    add_library(fftlift_f2003_calls OBJECT f2003_calls.F90)
    target_compile_options(fftlift_f2003_calls PRIVATE -I${FFTLIFT_STOCK_INCLUDE_DIR})
    set_target_properties(fftlift_f2003_calls PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    add_executable(fftlift_linked_program linked_program.cpp)
    target_link_libraries(fftlift_linked_program PRIVATE fftlift_bench fftlift_f2003_calls
      -Wl,--push-state,--no-as-needed -lfftw3_omp -lfftw3f_omp -lfftw3 -lfftw3f -Wl,--pop-state)
    # It looks its Fortran routines up by name, and exports nothing else.
    target_link_options(fftlift_linked_program PRIVATE -rdynamic -Wl,--exclude-libs,ALL -static-libstdc++)
  endif()
endif()

if(FFTLIFT_HAS_MPI AND FFTLIFT_TESTS AND NOT FFTLIFT_SANITIZED)
  add_executable(fftlift_mpi_bench mpi_bench.cpp mpi_timing.cpp)
  target_link_libraries(fftlift_mpi_bench PRIVATE fftlift_bench fftlift_mpi_c CLI11::CLI11)
  set_source_files_properties(mpi_bench.cpp PROPERTIES COMPILE_OPTIONS -O0)
  add_dependencies(fftlift_mpi_bench fftlift_mpi)
endif()

if(FFTLIFT_HAS_CUDA AND FFTLIFT_TESTS AND NOT FFTLIFT_SANITIZED)
  add_executable(fftlift_device_bench device_arrays.cpp)
  target_link_libraries(fftlift_device_bench PRIVATE fftlift fftlift_base CUDA::cufft CUDA::cudart_static)
endif()

if(FFTLIFT_TESTS)
  add_library(fftlift_call_timer MODULE call_timer.cpp)
  target_link_libraries(fftlift_call_timer PRIVATE fftlift_base ${CMAKE_DL_LIBS})
  add_executable(fftlift_many_sizes many_sizes.cpp)
  target_link_libraries(fftlift_many_sizes PRIVATE fftlift_base fftw3)
endif()
