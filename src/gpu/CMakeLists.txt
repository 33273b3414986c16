fftlift_module(gpu
  SOURCES
    gate.cpp gpu_engine.cpp host_access.cpp link_speed.cpp loader.cpp long_line.cpp lowering.cpp mappings.cpp passes.cpp
    pin_cache.cpp pipeline.cpp program.cpp program_builder.cpp relay.cpp residence.cpp resources.cpp runtime.cpp
    schedule.cpp unmap_watch.cpp wire.cpp workspace.cpp workspace_pool.cpp
  USES fftlift_cpu ${CMAKE_DL_LIBS})
