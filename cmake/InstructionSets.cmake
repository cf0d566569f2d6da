include(${CMAKE_CURRENT_LIST_DIR}/Flags.cmake)

# Adds an object library whose sources see the same headers and macros as those of `target`.
function(cemkit_add_companion name target)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE cemkit::headers)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${name} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  target_compile_options(${name} PRIVATE
    "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,INCLUDE,^(SHELL:)?-[DU].>")
endfunction()

# Compiles `sources` once for each instruction set, and adds the results to `target`.
#
# The linker keeps one copy of an inline function, and might keep the AVX-512 copy for everyone. So
# each set is first linked into one object, in which every symbol is then made local except
# <entry>_<set>. The sources see that name as CEM_ENTRY. Section groups go too, since the linker
# would merge them by name.
function(cemkit_add_per_instruction_set target entry)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LIBRARIES;AFTER")
  set(sets baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND sets avx2 avx512)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    cemkit_flags(compiler_flags simd_GNU)
    # GCC 12 warns falsely inside its own AVX-512 header.
    set(avx512_warnings -Wno-maybe-uninitialized -Wno-uninitialized)
  else()
    cemkit_flags(compiler_flags simd_Clang)
  endif()
  list(JOIN compiler_flags " " compiler_flags)

  foreach(set IN LISTS sets)
    set(name ${entry}_${set})
    cemkit_add_companion(${name} ${target} ${arg_SOURCES})
    if(arg_AFTER)
      add_dependencies(${name} ${arg_AFTER})
    endif()
    target_link_libraries(${name} PRIVATE cemkit::xsimd ${arg_LIBRARIES})
    target_compile_definitions(${name} PRIVATE CEM_ENTRY=${name})
    cemkit_flags(set_flags ${set})
    target_compile_options(${name} PRIVATE ${set_flags} ${${set}_warnings} "SHELL:${compiler_flags}")

    set(isolated ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    add_custom_command(
      OUTPUT ${isolated}
      COMMAND ${CMAKE_LINKER} -r -o ${isolated} $<TARGET_OBJECTS:${name}>
      COMMAND ${CMAKE_OBJCOPY} --remove-section=.group --keep-global-symbol=${name} ${isolated}
      DEPENDS ${name} $<TARGET_OBJECTS:${name}>
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE ${isolated})
  endforeach()
endfunction()
