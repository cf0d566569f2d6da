# Only the program's module links to MPI. The library and the Python package never do.
if(CEMKIT_PROGRAM AND CEMKIT_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  if(CEMKIT_MPI STREQUAL AUTO)
    find_package(MPI QUIET COMPONENTS CXX)
  else()
    find_package(MPI REQUIRED COMPONENTS CXX)
  endif()
endif()
