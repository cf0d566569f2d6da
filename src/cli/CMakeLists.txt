add_executable(cem
  check.cpp
  compile.cpp
  episode_commands.cpp
  export.cpp
  info.cpp
  inputs.cpp
  launch.cpp
  main.cpp
  new.cpp
  outputs.cpp
  parse.cpp
  progress_bar.cpp
  report.cpp
  request.cpp
  run_csv.cpp
  server.cpp
  settings.cpp
  settings_file.cpp
  signals.cpp
  tasks.cpp
  train.cpp
  training_log.cpp
  view.cpp)
target_link_libraries(cem PRIVATE cemkit_tasks cemkit_internal cemkit_dep_CLI11 cemkit_dep_httplib
                      cemkit_dep_nlohmann_json cemkit_dep_tomlplusplus)
set_target_properties(cem PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
file(RELATIVE_PATH private_libraries /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR}/cemkit)
set_source_files_properties(launch.cpp PROPERTIES
                            COMPILE_DEFINITIONS CEM_PRIVATE_LIBRARIES="${private_libraries}")
if(CEMKIT_HAS_MPI)
  add_library(cem-mpi MODULE mpi_module.cpp)
  target_link_libraries(cem-mpi PRIVATE cemkit_internal MPI::MPI_CXX)
  set_target_properties(cem-mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                        INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(cem cem-mpi)
endif()
