# Sets CEMKIT_HAS_MPI. Only the program's module links to MPI: the library and Python never do.

set(CEMKIT_HAS_MPI OFF)
if(NOT CEMKIT_PROGRAM OR NOT CEMKIT_MPI)
  return()
endif()

set(MPI_CXX_SKIP_MPICXX ON)
if(CEMKIT_MPI STREQUAL "AUTO")
  find_package(MPI QUIET COMPONENTS CXX)
else()
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
# Its target exists even if it was not found.
set(CEMKIT_HAS_MPI ${MPI_CXX_FOUND})
