// The CPU engine's rows of the cost table, fitted to timings in AVX2 and AVX-512 on Sapphire Rapids and Zen 5.
// The "cycles" of the estimates are only roughly clock cycles. A factor scales an estimate made of other rows.
COST(seconds_per_cycle, 0.6e-9)  // on a server's core that has a busy neighbour, seconds

// Overheads
COST(call, 10)     // calling a kernel, cycles
COST(sweep, 7)     // starting a sweep of butterflies, cycles
COST(handoff, 20)  // one step waiting for the stores of the last, cycles

// Arithmetic
COST(vector_operation, 0.28)     // one vector instruction, cycles
COST(scalar_operation, 0.6)      // one complex operation without vectors, cycles
COST(long_double_operation, 4)   // the same in long double, cycles
COST(quad_operation, 60)         // the same in quad precision, cycles
COST(vector_twiddle, 2.3)        // multiplying a vector by its twiddles, operations
COST(scalar_twiddle, 3)          // the same without vectors, operations
COST(looped_product, 3.8)        // one term of the butterfly that loops, operations
COST(looped_leg, 5.5)            // folding and storing one of its legs, operations
COST(butterfly, 3.5)             // loop overhead for a vector of butterflies, cycles
COST(transpose_shuffle, 1)       // one shuffle of a transpose in registers, cycles
COST(spill, 0.45)                // each leg that does not fit the registers, cycles
COST(long_double_spill, 10)      // the same in long double, cycles
COST(stream_vector, 0.6)         // loop overhead for a vector of pointwise work, cycles
COST(gather_lane, 1.5)           // inserting and extracting one lane, cycles
COST(gather_vector, 0.3)         // added for each vector so gathered, cycles
COST(gather_widest_vector, 1.2)  // the same for AVX-512, cycles

// Memory
COST(first_cache_access, 0.2)   // a load and a store that hit the first cache, cycles
COST(long_double_access, 20)    // the same in long double, cycles
COST(second_cache_line, 0.66)   // added for each cache line from the second cache, cycles
COST(far_line, 7)               // added for each cache line from beyond it, cycles
COST(unaligned_line, 0.47)      // added for each cache line of unaligned vectors, cycles
COST(conflicting_load, 1)       // a leg that is loaded from an overfull cache set, cycles
COST(conflicting_store, 1.8)    // a leg that is stored to one, cycles
COST(conflicting_element, 2)    // a strided element in one, cycles
COST(uncached_element, 4)       // a strided element that is not in the core's caches, cycles
COST(second_cache_byte, 0.035)  // a loop's fetches from the second cache, cycles a byte
COST(shared_cache_byte, 0.21)   // from the shared cache or another core's, cycles a byte
COST(memory_byte, 0.5)          // from memory, cycles a byte
COST(tlb_miss_byte, 0.3)        // added in columns too long for the TLB, cycles a byte

// Threads
COST(barrier, 3400)        // starting and joining threads, for each doubling of their number, cycles
COST(false_sharing, 140)   // each place where two threads' parts of a row meet, cycles
COST(shared_line_gaps, 2)  // times that threads within one line fetch its gaps, factor

// Codelets
COST(codelet_unrolled, 1.45)        // one butterfly of a radix that passes also use, factor
COST(codelet_large, 1.9)            // one butterfly of another size, factor
COST(codelet_two_pass, 0.55)        // two passes in registers, factor
COST(codelet_line, 2)               // added for each such line, cycles
COST(codelet_strided_point, 1.3)    // gathering and scattering one of its points, cycles
COST(codelet_conflicting_point, 2)  // storing one to an overfull cache set, cycles
COST(codelet_split, 1.2)            // on split arrays, factor
COST(codelet_split_point, 1)        // added for each point, with one lane, cycles
COST(plane, 0.55)                   // two axes in registers, factor
COST(plane_call, 3)                 // calling that, cycles
COST(short_adjacent, 0.9)           // a line in each lane, loaded as columns, factor
COST(short_transposed, 1.45)        // the same through transposes, factor
COST(short_overlap, 0.6)            // the share of the butterfly that those hide, factor
COST(short_gathered, 0.6)           // the same through gathers, factor
COST(short_gathered_stride, 1.2)    // on the penalties of their strides, factor
COST(short_call, 5)                 // calling the widest kernel, cycles
COST(short_tail_call, 14)           // calling one for the lines that are left, cycles
COST(short_real_operation, 0.3)     // one instruction on a vector of short real rows, cycles
COST(short_real_untangle, 2.2)      // untangling even ones, operations a point
COST(short_real_odd, 0.9)           // an odd one's butterfly beside a complex one, factor
COST(short_real_shuffle, 0.45)      // one shuffle of their transposes, cycles
COST(short_real_element, 0.5)       // loading and storing a vector of them, cycles
COST(real_codelet_forward, 0.55)    // a real butterfly beside a complex one, factor
COST(real_codelet_backward, 0.6)    // the same backward, factor
COST(real_codelet_untangle, 1.5)    // untangling in a packed one, cycles a point
COST(real_codelet_vector, 0.65)     // a vector of lines beside one line, factor
COST(real_codelet_vector_point, 1)  // added for each of its points, cycles
COST(real_codelet_call, 4)          // calling it on single lines, cycles
COST(real_codelet_vector_call, 13)  // calling it on vectors of lines, cycles

// Row and column FFTs
COST(row_scattered_store, 3)     // a first-pass butterfly's store past the first cache, cycles
COST(row_ragged_leg, 4)          // saving a leg of a ragged sweep in place, cycles
COST(row_split_vector, 0.5)      // interleaving a vector of a split array, cycles
COST(row_strided_point, 0.6)     // gathering or scattering a point, cycles
COST(column_conflicting_row, 1)  // a row of a strip in an overfull cache set, cycles
COST(column_crowded_legs, 1.3)   // a first pass with more far legs than a set of the second cache holds, factor
COST(column_one_pass, 1.16)      // a single pass, factor
COST(column_one_pass_sweep, 2)   // added for each of its sweeps, cycles
COST(column_one_pass_call, 11)   // calling it, cycles
COST(column_ragged_row, 1)       // saving a row of a ragged sweep in place, cycles
COST(column_one_lane, 1.45)      // using one lane of a processor that has more, factor
COST(four_step_twiddle, 12)      // twiddling and transposing a vector, operations

// Planar rows
COST(planar_pass, 70)             // calling a pass and waiting for its stores, cycles
COST(planar_sweep, 2)             // starting a sweep, cycles
COST(planar_vector, 0.1)          // loading and storing a vector, cycles
COST(planar_operation, 0.32)      // one vector instruction, cycles
COST(planar_butterfly, 0.8)       // a planar butterfly beside an interleaved one, factor
COST(planar_first, 1.6)           // the interleaved butterfly of a first pass beside a planar one, factor
COST(planar_real_first, 1.05)     // a real one, factor
COST(planar_shuffle, 1.25)        // one shuffle, operations
COST(planar_spill, 0.25)          // a vector that does not fit the registers, cycles
COST(planar_second_line, 0.3)     // added for each cache line from the second cache, cycles
COST(planar_far_line, 3.5)        // added for each cache line from beyond it, cycles
COST(planar_real_line, 1.1)       // on those, in the outer passes of a real row, factor
COST(planar_conflict, 0.07)       // each leg too many for a cache set, cycles a vector
COST(planar_load_conflict, 0.04)  // the same where the legs are only loaded, cycles a vector
COST(planar_store_conflict, 0.4)  // the same where they are only stored, cycles a vector
COST(planar_leaf, 0.5)            // going to another leaf, cache lines
COST(planar_folded_point, 0.3)    // copying the bins of a real row's folded row, cycles a point

// Convolutions
COST(bluestein_product, 5)        // multiplying a vector by the chirp or the filter, operations
COST(bluestein_chirps, 2.5)       // sweeps over the unpadded line, factor
COST(bluestein_pointwise, 1.2)    // on all the pointwise work, factor
COST(bluestein_line, 120)         // calls for each line, cycles
COST(rader_product, 4)            // multiplying a vector by the filter, operations
COST(rader_permute, 1.5)          // moving one point, operations
COST(rader_permutations, 1.5)     // sweeps of those, factor
COST(real_rader_permutations, 2)  // the same for real data, factor
COST(rader_line, 90)              // calls for each line, cycles

// Real data
COST(real_chunk, 45)               // calls for each chunk of lines, cycles
COST(untangle_vector, 6)           // untangling a vector of a row, operations
COST(untangle, 1.05)               // on that, factor
COST(untangle_in_registers, 3.4)   // a vector of a codelet, cycles
COST(untangle_row, 4)              // starting a row, cycles
COST(real_copy_even, 9)            // interleaving and untangling a vector, operations
COST(real_copy_odd, 4)             // the same for an odd size, operations
COST(real_copy_row, 20)            // starting a row, cycles
COST(real_copy_columns, 1.3)       // in columns, factor
COST(real_copy_column_point, 4.5)  // starting each point of those, cycles
COST(real_decimation, 0.6)         // its pass beside a complex one, factor
COST(halfcomplex_point, 2)         // copying one real, cycles
COST(r2r_pointwise, 2.4)           // sweeps before and after the core, factor
COST(r2r_row_vector, 7)            // one vector of those in a row, operations
COST(r2r_column_vector, 5)         // the same in columns, operations
COST(r2r_row, 35)                  // starting a row, cycles
COST(r2r_column_point, 11)         // starting each point of columns, cycles
COST(r2r_odd_type4_point, 4)       // gathering a point of an odd DCT-IV or DST-IV, and its bin, cycles
COST(type1_line, 80)               // calls for each line of a split DCT-I or DST-I, cycles
COST(type1_vector, 2)              // folding or interleaving a vector, operations

// Matrix products and small problems
COST(product_widest, 1.3)        // an AVX-512 vector beside a narrower one, factor
COST(product_input, 0.8)         // broadcasting an input, cycles
COST(product_term, 0.5)          // multiplying it into a vector, cycles
COST(paired_product_input, 0.4)  // broadcasting an input where lines go in pairs, cycles
COST(paired_product_term, 0.3)   // multiplying it into a vector there, cycles
COST(product_line, 5)            // starting a line, cycles
COST(product_store, 1.5)         // summing and storing a vector, cycles
COST(matrix_column_term, 0.5)    // one term of a product on columns, cycles
COST(matrix_column_call, 12)     // calling that, cycles
COST(move_call, 13)              // calling a gather or a scatter, cycles
COST(move_offsets, 3)            // reading a vector's offsets, cycles
COST(move_vector, 1.6)           // moving a vector, cycles
COST(move_piece, 1)              // added for each of its pieces, cycles
COST(move_lane, 0.04)            // added for each of its lanes, cycles
COST(small_direct, 2)            // starting a small problem that needs no scratch, cycles
COST(small_in_scratch, 8)        // starting one that does, cycles
COST(small_unaligned_line, 1)    // a cache line that the product stores to the output, cycles
COST(small_sweep_call, 8)        // calling a sweep, cycles
COST(small_sweep, 0.75)          // its butterflies beside those of a pass, factor

// Copies
COST(staged_transpose_vector, 10)  // transposing a vector into or out of a buffer, operations
COST(staged_transpose, 0.9)        // on that, factor
COST(staged_element, 1.4)          // copying one element instead, cycles
COST(staged_straddled_line, 4)     // a cache line of columns that the vectors straddle, cycles
COST(staged_chunk, 50)             // calls for each chunk of lines, cycles
COST(copy_vector, 1.9)             // copying a vector, cycles
COST(copy_transposed_vector, 3)    // the same with a transpose, cycles
COST(copy_element, 1.9)            // copying one element, cycles
COST(copy_block, 30)               // calls for each block, cycles
COST(square_transpose_byte, 0.1)   // transposing in place, cycles a byte
COST(lean_sweep_byte, 0.05)        // a sweep of a lean algorithm that only moves or pairs data, cycles a byte
COST(line_loop, 25)                // starting the loops around a batch of lines, cycles

// Thresholds. They change which plan is made and not what a plan costs, so fitting leaves them alone.
COST(most_shared_cache_bytes, 25165824)  // the most of a shared cache that a program can expect to keep, bytes
COST(threaded_strip_share, 0.125)        // of the second cache, for each thread's strip of columns, factor
COST(far_row_bytes, 1048576)             // a row that repays prefetches and factored twiddles, bytes
COST(least_thread_bytes, 16384)          // data that repays a thread, bytes
COST(least_slow_thread_bytes, 2048)      // the same in long double and quad, bytes
COST(least_threaded_shares, 6)           // such shares that repay using any threads, count
COST(exchange_bytes, 65536)              // data for each unit of speedup when threads trade it, bytes
COST(slow_exchange_bytes, 8192)          // the same in long double and quad, bytes
COST(exchange_efficiency, 0.7)           // the most speedup for each such thread, factor
COST(batch_in_lanes_margin, 1.3)         // how much cheaper a batch must be in the lanes, factor
COST(batch_axis_margin, 0.95)            // how cheap a batch axis must be beside the innermost one, factor
COST(candidate_margin, 1.5)              // how much dearer than the best a candidate may be and still be timed, factor
