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
  # The host's preprocessor joins the header, all that it includes and the kernels into one text.
  # Its line markers stay, so NVRTC's errors point at the user's own lines.
  set(includes $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  set(definitions $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  if(NOT CMAKE_CROSSCOMPILING)
    set(check COMMAND cemkit-check-model ${folder}/gpu.ii ${model_TYPE})
  endif()
  add_custom_command(
    OUTPUT ${folder}/gpu_source.inc
    BYPRODUCTS ${folder}/gpu.ii
    COMMAND ${CMAKE_CXX_COMPILER} -E -std=c++20 -nostdinc -undef -D__CUDACC_RTC__
            -I${root}/include/cem/detail/shims -I${root}/include
            "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
            "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
            -MD -MF ${folder}/gpu.d -MT ${folder}/gpu_source.inc -I${root}
            ${folder}/gpu.cpp -o ${folder}/gpu.ii
    ${check}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${folder}/gpu.ii -DOUTPUT=${folder}/gpu_source.inc
            -P ${root}/cmake/Quote.cmake
    DEPENDS ${folder}/gpu.cpp
    DEPFILE ${folder}/gpu.d
    COMMENT "Checking ${model_TYPE} with NVRTC"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${folder}/gpu_source.inc)
endfunction()
