! The module fftlift: the calls of fftlift.h, which describes them, except fftlift_version and fftlift_get_system.
! Compile this file with your program.
module fftlift
  use, intrinsic :: iso_c_binding
  implicit none
  private

  integer(c_int), parameter, public :: FFTLIFT_AUTO = 0, FFTLIFT_CPU = 1, FFTLIFT_GPU = 2, FFTLIFT_SHARED = 3

  type, bind(C), public :: fftlift_statistics
    integer(c_int64_t) :: plans, gpu_executes, gpu_failures, bytes_uploaded, bytes_downloaded
    integer(c_int64_t) :: cufft_plans_made, device_allocations, device_bytes_held, pinned_bytes_held
  end type

  public :: fftlift_plan_engine, fftlift_set_engine, fftlift_set_device, fftlift_release_memory, fftlift_get_statistics

  ! Takes a type(c_ptr) plan, or a legacy integer*8 one.
  interface fftlift_plan_engine
    integer(c_int) function engine_of_plan(plan) bind(C, name='fftlift_plan_engine')
      import
      type(c_ptr), value :: plan
    end function
    module procedure engine_of_legacy_plan
  end interface

  interface
    integer(c_int) function fftlift_set_engine(engine) bind(C)
      import
      integer(c_int), value :: engine
    end function

    integer(c_int) function fftlift_set_device(device) bind(C)
      import
      integer(c_int), value :: device
    end function

    subroutine fftlift_release_memory() bind(C)
    end subroutine

    subroutine fill_statistics(statistics, bytes) bind(C, name='fftlift_get_statistics')
      import
      type(fftlift_statistics), intent(out) :: statistics
      integer(c_size_t), value :: bytes
    end subroutine
  end interface

contains

  integer(c_int) function engine_of_legacy_plan(plan)
    integer(c_int64_t), intent(in) :: plan
    engine_of_legacy_plan = engine_of_plan(transfer(plan, c_null_ptr))
  end function

  subroutine fftlift_get_statistics(statistics)
    type(fftlift_statistics), intent(out) :: statistics
    call fill_statistics(statistics, c_sizeof(statistics))
  end subroutine

end module
