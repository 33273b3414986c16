fftlift_module(mpi_plans
  SOURCES
    column_stage.cpp communicator.cpp distributed_check.cpp distributed_plan.cpp distributed_problem.cpp
    distribution.cpp evictions.cpp
    exchange.cpp gpu_program.cpp gpu_route.cpp group_gpu.cpp group_messages.cpp groups.cpp host_route.cpp matrix.cpp
    nodes.cpp segment.cpp shared_staging.cpp steps.cpp tiling.cpp twiddles.cpp workspace.cpp
  USES fftlift_problem fftlift_verify fftlift_mpi_c)
