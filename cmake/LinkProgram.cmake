# Run at installation: links the program from the directory `sbin` into `bin`.
foreach(directory sbin bin)
  get_filename_component(${directory} "${${directory}}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}/")
  file(INSTALL DESTINATION "${${directory}}" TYPE DIRECTORY FILES "")
  get_filename_component(real_${directory} "$ENV{DESTDIR}${${directory}}" REALPATH)
endforeach()

# Where one is a link to the other, the link would take the program's place.
if(NOT real_sbin STREQUAL real_bin)
  file(RELATIVE_PATH program "${real_bin}" "${real_sbin}/rdma-qosd")
  message(STATUS "Installing: $ENV{DESTDIR}${bin}/rdma-qosd")
  file(CREATE_LINK "${program}" "${real_bin}/rdma-qosd" SYMBOLIC)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${bin}/rdma-qosd")
endif()
