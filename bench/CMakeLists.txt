add_executable(cem-bench workloads.cpp)
target_link_libraries(cem-bench PRIVATE cemkit::tasks)
set_target_properties(cem-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/checks)
