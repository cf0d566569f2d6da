# Compiling a model at run time needs our headers, the flags, and a way back to the tables' code.

foreach(kind host gpu errors_GNU errors_Clang simd_GNU simd_Clang baseline avx2 avx512)
  cemkit_flags(flags ${kind})
  list(JOIN flags " " flags_${kind})
endforeach()
configure_file(flags.hpp.in flags.hpp @ONLY)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/include/* ${PROJECT_SOURCE_DIR}/kernels/* ${CEMKIT_XSIMD_FOLDER}/*)
add_custom_command(
  OUTPUT embedded_headers.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DXSIMD=${CEMKIT_XSIMD_FOLDER}
          -DXSIMD_LICENCE=${CEMKIT_XSIMD_LICENCE} -DOUTPUT=embedded_headers.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake
  DEPENDS ${headers} ${PROJECT_SOURCE_DIR}/cmake/EmbedHeaders.cmake
  VERBATIM)

add_custom_command(
  OUTPUT core_functions.cpp
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=$<TARGET_OBJECTS:cemkit_tables>"
          -DOUTPUT=core_functions.cpp -P ${PROJECT_SOURCE_DIR}/cmake/ListFunctions.cmake
  DEPENDS cemkit_tables $<TARGET_OBJECTS:cemkit_tables>
          ${PROJECT_SOURCE_DIR}/cmake/ListFunctions.cmake
  VERBATIM)

add_library(cemkit_compile OBJECT
  bridge.cpp build.cpp compiler.cpp diagnostics.cpp find_struct.cpp load.cpp model_cache.cpp
  process.cpp core_functions.cpp embedded_headers.cpp)
target_include_directories(cemkit_compile PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cemkit_compile PRIVATE cemkit_internal)
target_compile_options(cemkit_compile PRIVATE -fno-lto -Wno-overlength-strings)
target_sources(cemkit PRIVATE $<TARGET_OBJECTS:cemkit_compile>)
