fftlift_module(cpu
  SOURCES
    caches.cpp cpu_engine.cpp indexed.cpp row_twiddles.cpp scratch.cpp team.cpp uniform_lines.cpp kernels/select.cpp
    lines/costs.cpp lines/factors.cpp lines/lines.cpp lines/matrix.cpp lines/staged.cpp lines/strips.cpp
    lines/complex/codelet_fft.cpp lines/complex/column_access.cpp lines/complex/column_fft.cpp
    lines/complex/four_step.cpp lines/complex/passes.cpp
    lines/complex/planar_fft.cpp lines/complex/planar_rows.cpp lines/complex/row_fft.cpp lines/complex/row_passes.cpp
    lines/complex/short_lines.cpp
    lines/convolution/bluestein.cpp lines/convolution/filter.cpp lines/convolution/generator.cpp
    lines/convolution/long_convolution.cpp lines/convolution/rader.cpp lines/convolution/real_rader.cpp
    lines/r2r/halfcomplex.cpp lines/r2r/r2r.cpp lines/r2r/type1_split.cpp
    lines/real/planar_real.cpp lines/real/real_codelet.cpp lines/real/real_copies.cpp lines/real/real_decimation.cpp
    lines/real/real_rows.cpp lines/real/short_real_rows.cpp
    steps/axes.cpp steps/buffered.cpp steps/c2r_edges.cpp steps/c2r_in_output.cpp steps/chain.cpp steps/copy.cpp
    steps/lean_c2r.cpp steps/line_loop.cpp steps/planes.cpp steps/slices.cpp steps/small.cpp steps/small_shape.cpp
    steps/split_columns.cpp steps/split_lines.cpp steps/step.cpp
    steps/long/long_complex.cpp steps/long/long_even_real.cpp steps/long/long_halfcomplex.cpp steps/long/long_lines.cpp
    steps/transpose/cycles.cpp steps/transpose/layout_change.cpp steps/transpose/rectangle.cpp
    steps/transpose/square.cpp steps/transpose/tuples.cpp
  USES fftlift_problem)

# Here and in the callers, pairs of pointers would be moved as vectors. Reading those back stalls a tiny transform for
# longer than it takes.
target_compile_options(fftlift_cpu PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fno-tree-slp-vectorize>)

add_subdirectory(kernels)
