add_library(cemkit_base OBJECT base/files.cpp base/text.cpp)
target_link_libraries(cemkit_base PRIVATE cemkit_internal)

add_library(cemkit STATIC
  $<TARGET_OBJECTS:cemkit_base>
  base/csv.cpp
  base/json.cpp
  base/number_table.cpp
  check/check.cpp
  cpu/cpu_engine.cpp
  cpu/host_memory.cpp
  cpu/thread_pool.cpp
  fronts/optimizer.cpp
  fronts/policy_runner.cpp
  fronts/system.cpp
  fronts/tally.cpp
  model/any_model.cpp
  model/checks.cpp
  search/colour.cpp
  search/memory.cpp
  search/model_image.cpp
  search/search.cpp
  search/search_by_caller.cpp
  search/search_state.cpp
  viewer/gallery.cpp
  viewer/numbers.cpp
  viewer/page.cpp
  viewer/placement.cpp
  viewer/recording.cpp
  viewer/replay.cpp
  viewer/scene.cpp
  page.inc)
add_library(cemkit::cemkit ALIAS cemkit)
foreach(folder planning policy tables training compile)
  add_subdirectory(${folder})
endforeach()
target_link_libraries(cemkit PUBLIC cemkit_headers
                      PRIVATE "$<BUILD_INTERFACE:cemkit_internal;cemkit_dep_nlohmann_json>"
                              Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(cemkit PRIVATE CEM_VERSION="${PROJECT_VERSION}")
# A parent project's -ffast-math would remove the checks for NaN.
target_compile_options(cemkit PRIVATE -fno-fast-math -fno-math-errno)
cemkit_add_per_instruction_set(cemkit cemkit_stages
  SOURCES cpu/simd_stages.cpp cpu/simd_covariance.cpp LIBRARIES cemkit_dep_Eigen3)
# Sampling overlaps its chains of work only if its short loops, such as Philox's rounds, are unrolled.
set_source_files_properties(cpu/simd_stages.cpp PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:GNU>:--param=max-completely-peeled-insns=4000>)


file(GLOB page_files CONFIGURE_DEPENDS viewer/page/*)
add_custom_command(
  OUTPUT page.inc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/viewer/page -DOUTPUT=page.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/BundlePage.cmake
  DEPENDS ${page_files} ../cmake/BundlePage.cmake
  VERBATIM)
set_source_files_properties(viewer/page.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

if(CEMKIT_HAS_CUDA)
  add_library(cemkit_nvrtc OBJECT cuda/nvrtc.cpp)
  target_link_libraries(cemkit_nvrtc PRIVATE cemkit_internal CUDA::toolkit)
  get_target_property(nvrtc CUDA::nvrtc IMPORTED_LOCATION)
  cmake_path(GET nvrtc PARENT_PATH nvrtc_folder)
  target_compile_definitions(cemkit_nvrtc PRIVATE CEM_NVRTC_FOLDER="${nvrtc_folder}"
                             CEM_NVRTC_NAME="libnvrtc.so.${CUDAToolkit_VERSION_MAJOR}")

  add_library(cemkit_kernels OBJECT
    ../kernels/probe.cu ../kernels/sample.cu ../kernels/select.cu ../kernels/sort.cu
    ../kernels/update.cu)
  target_include_directories(cemkit_kernels PRIVATE ../include . ..)
  set_target_properties(cemkit_kernels PROPERTIES CUDA_STANDARD 20)

  target_sources(cemkit PRIVATE cuda/cubin_cache.cpp cuda/gpu.cpp cuda/gpu_engine.cpp
                 $<TARGET_OBJECTS:cemkit_nvrtc> $<TARGET_OBJECTS:cemkit_kernels>)
  target_link_libraries(cemkit PRIVATE CUDA::cudart_static)

  add_executable(cemkit-check-model cuda/check_model.cpp)
  add_executable(cemkit::check-model ALIAS cemkit-check-model)
  target_link_libraries(cemkit-check-model PRIVATE cemkit_base cemkit_nvrtc cemkit_internal
                        ${CMAKE_DL_LIBS})
else()
  target_sources(cemkit PRIVATE cuda/without_cuda.cpp)
endif()

add_subdirectory(tasks)
if(CEMKIT_PROGRAM)
  add_subdirectory(cli)
endif()
