add_library(fftlift_mpi SHARED entries.cpp planning.cpp)
add_library(fftlift::fftlift_mpi ALIAS fftlift_mpi)
set_target_properties(fftlift_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(fftlift_mpi PUBLIC fftlift PRIVATE fftlift_mpi_plans)
fftlift_seal_library(fftlift_mpi exports.map)
install(TARGETS fftlift_mpi EXPORT fftlift LIBRARY DESTINATION lib)

foreach(serial IN ITEMS fftw3 fftw3f fftw3l)
  set(link_names "${serial}_mpi -l${serial}")
  fftlift_fftw_names(libfftlift_mpi.so.${PROJECT_VERSION_MAJOR} ${serial}_mpi)
  # Distributions and package managers spell it both ways.
  foreach(name IN ITEMS ${serial}_mpi ${serial}-mpi)
    fftlift_configured_file(../package/fftw3.pc.in ${FFTLIFT_FFTW_DIR}/pkgconfig/${name}.pc)
  endforeach()
endforeach()
