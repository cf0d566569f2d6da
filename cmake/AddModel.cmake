include(${CMAKE_CURRENT_LIST_DIR}/InstructionSets.cmake)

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
  string(MAKE_C_IDENTIFIER "${target}_${model_TYPE}" model_ID)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${model_ID})
  foreach(part parts simd gpu type)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/model_${part}.cpp.in ${folder}/${part}.cpp @ONLY)
  endforeach()

  # The rest waits for this check, so that a mistake in the model is reported once.
  cemkit_add_companion(${model_ID}_parts ${target} ${folder}/parts.cpp)
  cemkit_flags(flags errors_${CMAKE_CXX_COMPILER_ID})
  target_compile_options(${model_ID}_parts PRIVATE -O0 ${flags})
  add_custom_target(${model_ID}_checked)
  add_dependencies(${model_ID}_checked ${model_ID}_parts)

  cemkit_add_per_instruction_set(${target} ${model_ID} SOURCES ${folder}/simd.cpp
                                 AFTER ${model_ID}_checked)
  target_sources(${target} PRIVATE ${folder}/type.cpp)
  cemkit_flags(flags host)
  set_source_files_properties(${folder}/type.cpp PROPERTIES COMPILE_OPTIONS "${flags}")

  if(NOT TARGET cemkit::check-model)
    file(CONFIGURE OUTPUT ${folder}/gpu_source.inc CONTENT "nullptr\n")
    return()
  endif()
  cemkit_add_companion(${model_ID}_gpu ${target} ${folder}/gpu.cpp)
  add_dependencies(${model_ID}_gpu ${model_ID}_checked)
  target_link_libraries(${model_ID}_gpu PRIVATE cemkit::gpu_headers)
  set_target_properties(${model_ID}_gpu PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
  cemkit_flags(flags gpu)
  target_compile_options(${model_ID}_gpu PRIVATE ${flags}
                         $<$<CXX_COMPILER_ID:Clang>:-Wno-unused-command-line-argument>)
  set(text $<TARGET_OBJECTS:${model_ID}_gpu>)
  if(NOT CMAKE_CROSSCOMPILING)
    set(check COMMAND cemkit::check-model ${text} ${model_TYPE})
  endif()
  add_custom_command(
    OUTPUT ${folder}/gpu_source.inc
    ${check}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${text} -DOUTPUT=${folder}/gpu_source.inc
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Quote.cmake
    DEPENDS ${model_ID}_gpu ${text}
    COMMENT "Checking ${model_TYPE} with NVRTC"
    VERBATIM)
  target_sources(${target} PRIVATE ${folder}/gpu_source.inc)
endfunction()
