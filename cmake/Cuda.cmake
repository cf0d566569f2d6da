# Sets CEMKIT_HAS_CUDA, and enables the language if so.

set(CEMKIT_HAS_CUDA OFF)
if(NOT CEMKIT_CUDA)
  return()
endif()

find_package(CUDAToolkit 12.2 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  if(NOT CEMKIT_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "CEMKIT_CUDA is ${CEMKIT_CUDA}, but no CUDA Toolkit 12.2 or newer was found")
  endif()
  message(STATUS "No CUDA Toolkit 12.2 or newer: building the CPU back end only")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
# `native` is an error with no GPU. The driver compiles the PTX for any card from Turing on.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90-real)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    list(APPEND CMAKE_CUDA_ARCHITECTURES 87-real) # a Jetson Orin does not run the code for 80
  endif()
endif()
enable_language(CUDA)
# CMake before 3.25.2 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CEMKIT_HAS_CUDA ON)
