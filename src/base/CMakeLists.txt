find_package(Threads REQUIRED)
find_package(fmt REQUIRED GLOBAL)
find_path(FFTLIFT_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

fftlift_module(base
  SOURCES companions.cpp fork.cpp libraries.cpp log.cpp machine.cpp memory.cpp openmp_team.cpp options.cpp streaming_copy.cpp text.cpp
    thread_pool.cpp threads.cpp user_files.cpp
  USES Threads::Threads ${CMAKE_DL_LIBS})
# text.cpp compiles fmt in, so a host program needs no libfmt.
target_include_directories(fftlift_base SYSTEM PUBLIC ${FFTLIFT_HIGHWAY_INCLUDE_DIR}
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
# With assertions on, GCC 12 sees an overflow in fmt 9 that one of fmt's own assertions rules out.
set_source_files_properties(text.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
# The MPI library replaces whole files of it with calls into the core library.
set_target_properties(fftlift_base PROPERTIES UNITY_BUILD OFF)
