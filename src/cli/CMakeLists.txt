add_executable(cem
  check.cpp
  compile.cpp
  episode_commands.cpp
  export.cpp
  info.cpp
  inputs.cpp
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
  signals.cpp
  tasks.cpp
  train.cpp
  training_log.cpp
  view.cpp)
target_link_libraries(cem PRIVATE cemkit_tasks cemkit_internal cemkit_dep_CLI11 cemkit_dep_httplib
                      cemkit_dep_nlohmann_json cemkit_dep_tomlplusplus)
set_target_properties(cem PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
