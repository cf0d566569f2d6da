# cemkit_add_model(<target> HEADER <file> TYPE <C++ type>)
#
# Compiles a model for every CPU instruction set, and embeds its source for NVRTC. The header sees
# the target's include directories and definitions. Call it once for each model in a program, from
# the directory that defines the target.
function(cemkit_add_model target)
  cmake_parse_arguments(PARSE_ARGV 1 model "" "HEADER;TYPE" "")
  if(NOT model_HEADER OR NOT model_TYPE OR model_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: cemkit_add_model(<target> HEADER <file> TYPE <C++ type>)")
  endif()
  cmake_path(ABSOLUTE_PATH model_HEADER NORMALIZE)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  string(MAKE_C_IDENTIFIER "${target}_${model_TYPE}" model_ID)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${model_ID})
  foreach(part simd gpu type)
    configure_file(${root}/cmake/model_${part}.cpp.in ${folder}/${part}.cpp @ONLY)
  endforeach()

  cemkit_add_per_instruction_set(${target} ${model_ID} SOURCES ${folder}/simd.cpp)
  target_sources(${target} PRIVATE ${folder}/type.cpp)
  set_source_files_properties(${folder}/type.cpp PROPERTIES
                              COMPILE_OPTIONS "-O3;-fno-fast-math;-fno-math-errno")

  if(NOT TARGET cemkit-check-model)
    file(CONFIGURE OUTPUT ${folder}/gpu_source.inc CONTENT "nullptr\n")
    return()
  endif()
  # With -E, this "object" is one text: the header, all that it includes, and the kernels. Its line
  # markers stay, so NVRTC's errors point at the user's own lines.
  cemkit_add_companion(${model_ID}_gpu ${target} ${folder}/gpu.cpp)
  target_include_directories(${model_ID}_gpu PRIVATE ${root}/include/cem/detail/shims ${root})
  target_compile_options(${model_ID}_gpu PRIVATE -E -g0 -nostdinc -undef -D__CUDACC_RTC__
                         $<$<CXX_COMPILER_ID:Clang>:-Wno-unused-command-line-argument>)
  set(text $<TARGET_OBJECTS:${model_ID}_gpu>)
  if(NOT CMAKE_CROSSCOMPILING)
    set(check COMMAND cemkit-check-model ${text} ${model_TYPE})
  endif()
  add_custom_command(
    OUTPUT ${folder}/gpu_source.inc
    ${check}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${text} -DOUTPUT=${folder}/gpu_source.inc
            -P ${root}/cmake/Quote.cmake
    DEPENDS ${model_ID}_gpu ${text}
    COMMENT "Checking ${model_TYPE} with NVRTC"
    VERBATIM)
  target_sources(${target} PRIVATE ${folder}/gpu_source.inc)
endfunction()
