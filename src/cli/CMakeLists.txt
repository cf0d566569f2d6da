add_executable(cem
  cases.cpp
  commands.cpp
  csv.cpp
  main.cpp
  parse.cpp
  progress_bar.cpp
  report.cpp
  request.cpp
  run_csv.cpp
  server.cpp
  settings.cpp
  tasks.cpp
  view.cpp)
target_link_libraries(cem PRIVATE cemkit_tasks cemkit_internal cemkit_dep_CLI11 cemkit_dep_httplib
                      cemkit_dep_nlohmann_json cemkit_dep_tomlplusplus)
set_target_properties(cem PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
