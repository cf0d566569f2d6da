cmake_minimum_required(VERSION 3.22)
project(cemkit VERSION 0.1.0 LANGUAGES CXX)

set(CEMKIT_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO (if nvcc is found), ON or OFF")
set(CEMKIT_MPI AUTO CACHE STRING "Let cem train under mpirun: AUTO (if MPI is found), ON or OFF")
option(CEMKIT_PROGRAM "Build the cem program" ${PROJECT_IS_TOP_LEVEL})
option(CEMKIT_INSTALL "Install the library and its CMake package" ${PROJECT_IS_TOP_LEVEL})
option(CEMKIT_PYTHON "Build the Python package" OFF)
option(CEMKIT_TESTS "Build the tests, the examples and the benchmark" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic>")
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)
include(cmake/Mpi.cmake)
include(cmake/AddModel.cmake)

add_library(cemkit_headers INTERFACE)
target_include_directories(cemkit_headers INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(cemkit_headers INTERFACE cxx_std_20)

# What a model's header sees on its way to NVRTC: stand-ins for the standard headers, and the kernels.
add_library(cemkit_gpu_headers INTERFACE)
target_include_directories(cemkit_gpu_headers INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/cem/detail/shims;${PROJECT_SOURCE_DIR}>")

# cemkit_add_model uses these names, which the installed package has too.
add_library(cemkit::headers ALIAS cemkit_headers)
add_library(cemkit::gpu_headers ALIAS cemkit_gpu_headers)
add_library(cemkit::xsimd ALIAS cemkit_dep_xsimd)

add_library(cemkit_internal INTERFACE)
target_include_directories(cemkit_internal INTERFACE src .)
target_link_libraries(cemkit_internal INTERFACE cemkit_headers)

add_subdirectory(src)
if(CEMKIT_PYTHON)
  add_subdirectory(python)
endif()
if(CEMKIT_INSTALL)
  include(cmake/Install.cmake)
endif()

if(CEMKIT_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
