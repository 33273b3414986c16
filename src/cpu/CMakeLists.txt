fftlift_module(cpu
  SOURCES
    cpu_engine.cpp listed.cpp scratch.cpp team.cpp kernels/select.cpp
    lines/bluestein.cpp lines/column_fft.cpp lines/costs.cpp lines/factors.cpp lines/filter.cpp lines/four_step.cpp
    lines/generator.cpp lines/halfcomplex.cpp lines/lines.cpp lines/matrix.cpp lines/passes.cpp lines/r2r.cpp
    lines/rader.cpp lines/real_copies.cpp lines/real_decimation.cpp lines/real_rader.cpp lines/real_rows.cpp
    lines/real_whole.cpp lines/row_fft.cpp lines/short_lines.cpp lines/staged.cpp lines/type1_split.cpp
    lines/whole_fft.cpp
    steps/axes.cpp steps/buffered.cpp steps/c2r_in_output.cpp steps/copy.cpp steps/line_loop.cpp steps/planes.cpp
    steps/slices.cpp steps/small.cpp steps/small_shape.cpp steps/split_lines.cpp steps/square_transpose.cpp
    steps/step.cpp
  USES fftlift_problem)

# Here and in the callers, pairs of pointers would be moved as vectors. Reading those back stalls a tiny transform for
# longer than it takes.
target_compile_options(fftlift_cpu PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fno-tree-slp-vectorize>)

add_subdirectory(kernels)
