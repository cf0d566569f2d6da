add_executable(cem-bench workloads.cpp)
target_link_libraries(cem-bench PRIVATE cemkit::tasks)
