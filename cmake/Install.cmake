# The component `program` is cem alone. `library` is all that find_package(cemkit) needs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cemkit)
set(private_headers ${CMAKE_INSTALL_DATADIR}/cemkit)
set(private_libraries ${CMAKE_INSTALL_LIBDIR}/cemkit)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
function(cemkit_export target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} EXCLUDE_FROM_ALL OFF)
  install(TARGETS ${target} EXPORT cemkit RUNTIME DESTINATION ${private_libraries}
          INCLUDES DESTINATION ${ARGN})
endfunction()
cemkit_export(cemkit cemkit)
cemkit_export(cemkit_tasks tasks)
cemkit_export(cemkit_headers headers ${CMAKE_INSTALL_INCLUDEDIR})
cemkit_export(cemkit_dep_xsimd xsimd ${private_headers})
if(CEMKIT_HAS_CUDA)
  cemkit_export(cemkit_gpu_headers gpu_headers ${CMAKE_INSTALL_INCLUDEDIR}/cem/detail/shims
                ${private_headers})
  cemkit_export(cemkit-check-model check-model)
  install(FILES kernels/rollout.cuh kernels/thread.hpp DESTINATION ${private_headers}/kernels)
endif()
install(DIRECTORY include/cem TYPE INCLUDE)
install(DIRECTORY ${CEMKIT_XSIMD_FOLDER} DESTINATION ${private_headers})
if(CEMKIT_XSIMD_LICENCE)
  install(FILES ${CEMKIT_XSIMD_LICENCE} DESTINATION ${private_headers}/xsimd RENAME LICENSE)
endif()

install(EXPORT cemkit NAMESPACE cemkit:: FILE Targets.cmake DESTINATION ${package_folder})
configure_file(cmake/cemkitConfig.cmake.in package/cemkitConfig.cmake @ONLY)
write_basic_package_version_file(package/cemkitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})
install(FILES cmake/AddModel.cmake cmake/Flags.cmake cmake/InstructionSets.cmake cmake/Quote.cmake
              cmake/model_gpu.cpp.in cmake/model_parts.cpp.in cmake/model_simd.cpp.in
              cmake/model_type.cpp.in
        DESTINATION ${package_folder})

if(CEMKIT_PROGRAM)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
  install(TARGETS cem)
  if(TARGET cem-mpi)
    install(TARGETS cem-mpi DESTINATION ${private_libraries})
  endif()
  # Debian's cpp-httplib is a shared library that few machines have, so a copy goes with cem.
  if(debian_httplib_FOUND)
    install(CODE "
      file(GET_RUNTIME_DEPENDENCIES EXECUTABLES [[$<TARGET_FILE:cem>]] RESOLVED_DEPENDENCIES_VAR found
           PRE_INCLUDE_REGEXES httplib PRE_EXCLUDE_REGEXES .)
      file(INSTALL \${found} DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${private_libraries}\"
           FOLLOW_SYMLINK_CHAIN)")
    install(FILES ${debian_httplib_PREFIX}/share/doc/libcpp-httplib-dev/copyright OPTIONAL
            DESTINATION ${private_libraries} RENAME cpp-httplib.LICENSE)
    file(RELATIVE_PATH from_program /${CMAKE_INSTALL_BINDIR} /${private_libraries})
    set_property(TARGET cem APPEND PROPERTY INSTALL_RPATH $ORIGIN/${from_program})
  endif()
endif()
