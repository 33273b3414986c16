fftlift_module(gpu
  SOURCES
    gpu_engine.cpp
    device/gpu_scope.cpp device/link_speed.cpp device/resources.cpp
    lower/lowering.cpp lower/program.cpp lower/program_builder.cpp lower/schedule.cpp lower/transfer_layout.cpp
    lower/twiddles.cpp lower/validation.cpp
    pinning/mappings.cpp pinning/owned_memory.cpp pinning/pin_cache.cpp pinning/pin_policy.cpp pinning/pin_sweeper.cpp
    pinning/unmap_watch.cpp
    execute/host_access.cpp execute/pin_probe.cpp execute/pipeline.cpp execute/staging_ring.cpp execute/workspace.cpp
    execute/workspace_pool.cpp
    runtime/gpu_users.cpp runtime/housekeeper.cpp runtime/known_host_memory.cpp runtime/loaded_libraries.cpp
    runtime/loader.cpp runtime/platform.cpp runtime/residence.cpp runtime/runtime.cpp
  USES fftlift_problem ${CMAKE_DL_LIBS})
