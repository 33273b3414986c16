# Run by cpack on each package. It counts every symbolic link as a copy of its target, and each of FFTW's library names
# is such a link, so a .deb would claim many times its size.
find_program(dpkg_deb dpkg-deb)
if(NOT CPACK_GENERATOR STREQUAL "DEB" OR NOT dpkg_deb)
  return()
endif()

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

set(tree "${CPACK_PACKAGE_FILES}.unpacked")
run(${dpkg_deb} --raw-extract ${CPACK_PACKAGE_FILES} ${tree})
run(du -sk --apparent-size --exclude=DEBIAN ${tree})
string(REGEX MATCH "^[0-9]+" kib "${output}")
file(READ ${tree}/DEBIAN/control control)
string(REGEX REPLACE "Installed-Size: [0-9]+" "Installed-Size: ${kib}" control "${control}")
file(WRITE ${tree}/DEBIAN/control "${control}")
# These two were made under the caller's umask.
run(chmod 755 ${tree} ${tree}/DEBIAN)
run(${dpkg_deb} --root-owner-group -Zgzip --build ${tree} ${CPACK_PACKAGE_FILES})
file(REMOVE_RECURSE ${tree})
