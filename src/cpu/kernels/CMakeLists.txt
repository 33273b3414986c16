option(FFTLIFT_BASELINE_ONLY "Leave out the AVX2 and AVX-512 kernels, for a quicker build" OFF)

# fftlift_kernels(BUILD REAL LANES RADICES flag...) builds one table of kernels. select.cpp chooses among them.
function(fftlift_kernels build real lanes radices)
  set(target fftlift_kernels_${build})
  add_library(${target} OBJECT codelets.cpp matrices.cpp passes.cpp real_butterflies.cpp table.cpp)
  target_link_libraries(${target} PRIVATE fftlift_problem)
  target_compile_definitions(${target} PRIVATE
    FFTLIFT_BUILD=${build} FFTLIFT_REAL=${real} FFTLIFT_LANES=${lanes} FFTLIFT_RADICES=${radices}
    HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES HWY_DISABLE_F16C
    "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
  # Optimised in every build type: a function left out of line could be shared with a build for another processor.
  # Left to fuse products with sums, the compiler would choose differently in each build, and so would the rounding.
  target_compile_options(${target} PRIVATE -O2 -fno-tree-vectorize -fno-strict-aliasing -ffp-contract=off ${ARGN})
  # GCC would keep a struct of several vectors in memory.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=512>)
  # For a quicker build. The processor orders instructions for itself, and each file would read Highway's headers again.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns2;--param=ggc-min-heapsize=524288>")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  # Linters need not see every build of the same source.
  if(NOT build MATCHES "^(baseline|avx2)_f32$")
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  target_sources(fftlift_cpu PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# Lets a difference from zero become a negation, which the next sum takes in.
set_source_files_properties(real_butterflies.cpp PROPERTIES COMPILE_OPTIONS -fno-signed-zeros)

set(few_radices "2,3,4,5,6,7,8,9,10,11,12,13,16")
set(all_radices "${few_radices},14,15,18,20,25,27,32")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(baseline -mssse3)
  set(avx2 -mavx2 -mfma -mbmi -mbmi2)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    list(APPEND avx2 -mno-avx256-split-unaligned-load -mno-avx256-split-unaligned-store)
  endif()
  set(avx512 ${avx2} -mavx512f -mavx512cd -mavx512vl -mavx512dq -mavx512bw -mprfchw)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    # It would copy vectors in halves, and the next load of a whole one would stall.
    list(APPEND avx2 -mmove-max=256 -mstore-max=256)
    list(APPEND avx512 -mmove-max=512 -mstore-max=512)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Highway marks its NEON functions so. The kernels use none of those instructions.
  set(baseline -march=armv8-a+crypto)
endif()

fftlift_kernels(scalar_f32 float 1 ${few_radices})
fftlift_kernels(scalar_f64 double 1 ${few_radices})
fftlift_kernels(scalar_long LongDouble 1 ${few_radices})
fftlift_kernels(scalar_quad Quad 1 ${few_radices})
fftlift_kernels(baseline_f32 float 4 ${few_radices} ${baseline})
fftlift_kernels(baseline_f64 double 2 ${few_radices} ${baseline})
if(avx2 AND NOT FFTLIFT_BASELINE_ONLY)
  target_compile_definitions(fftlift_cpu PRIVATE FFTLIFT_WIDE_KERNELS)
  fftlift_kernels(avx2_single_f32 float 2 ${all_radices} ${avx2})
  fftlift_kernels(avx2_single_f64 double 2 ${all_radices} ${avx2})
  fftlift_kernels(avx2_f32 float 8 ${all_radices} ${avx2})
  fftlift_kernels(avx2_f64 double 4 ${all_radices} ${avx2})
  fftlift_kernels(avx512_f32 float 16 ${all_radices} ${avx512})
  fftlift_kernels(avx512_f64 double 8 ${all_radices} ${avx512})
  foreach(build IN ITEMS avx2_f32 avx2_f64 avx512_f32 avx512_f64)
    target_sources(fftlift_kernels_${build} PRIVATE planar_passes.cpp)
  endforeach()
endif()
