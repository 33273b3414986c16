// The GPU engine's rows of the cost table, from a Hopper GPU on PCIe 5 in a Sapphire Rapids host.

// One execute.
COST(round_trip, 28e-6)        // seconds to issue an execute and learn of its end
COST(launch, 3e-6)             // seconds for each kernel
COST(fft_axis, 1.5e-12)        // seconds for each byte and axis in cuFFT
COST(convolution, 12e-12)      // seconds more for each byte, where cuFFT convolves an axis
COST(map, 1.5e-12)             // seconds for each byte that the Map kernel writes
COST(free_double_slowdown, 8)  // memory hides a double-precision rate up to this many times below single's
COST(row_overhead, 48)         // bytes that the link could move in the time that it loses on each row
COST(least_run, 2048)          // bytes in a row, below which cutting rows costs the link more than overlap gains
COST(overlap_loss, 0.3)        // the share of the shorter of two overlapped activities that still shows
COST(duplex_loss, 0.65)        // the same for a pinned upload and download; hosts of one kind give 0.1 to 0.8
COST(cold_cache, 0.11e-9)      // seconds for each byte of a core's cache that a transfer leaves cold

// Reaching ordinary memory.
COST(wake_copy_threads, 13e-6)  // seconds
COST(core_copy_speed, 8e9)      // bytes a second that one core stages
COST(staged_link_share, 0.55)   // the share of the link's speed that staging reaches with enough cores
COST(pin_call, 60e-6)           // seconds to pin and unpin anything
COST(pin_byte, 35e-12)          // seconds more for each byte

// Sharing.
COST(driver_turn, 16e-6)      // seconds of an execute in which no other thread can issue one
COST(duplex_link_share, 0.7)  // the share of the link's speed that each direction keeps when both are busy
COST(shared_stage, 80e-6)     // seconds for the cores and the GPU to start and end a stage together
COST(time_slice, 150e-6)      // seconds for which the driver runs one process
COST(sliced_link_time, 0.6)   // the share of its transfers' time for which a process keeps the others out

// MPI ranks that act as one.
COST(agreement, 8e-6)                 // seconds for the ranks to agree that a step is done
COST(rank_turn, 40e-6)                // seconds that the link loses on each rank with a context of its own
COST(shared_staging_link_share, 0.9)  // the share of the link's speed that staging reaches with enough ranks
COST(staging_thread_share, 0.35)      // the share of a core that each further thread adds to a rank's staging
COST(host_exchange_speed, 6e9)        // bytes a second that one rank copies in an exchange on the host
COST(crowding, 0.03)                  // the share by which each other rank slows the host route, past the shared cache
COST(most_crowding_ranks, 16)         // a node with more ranks than this has more memory channels too

// Starting.
COST(start, 0.27)                // seconds to start CUDA and make a context
COST(start_for_each_rank, 0.13)  // seconds more for each other rank that does so at the same time
COST(new_size, 0.12)             // seconds that cuFFT takes over a size that is not in its disk cache
