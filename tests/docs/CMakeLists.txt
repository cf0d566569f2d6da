# test_samples.py builds a page's C++ with this. PAGE is the folder in which the page runs.
cmake_minimum_required(VERSION 3.22)
project(sample CXX)

find_package(cemkit 0.1 REQUIRED)
add_executable(sample ${PAGE}/sample.cpp)
target_link_libraries(sample PRIVATE cemkit::tasks)
if(EXISTS ${PAGE}/rocket.hpp)
  cemkit_add_model(sample HEADER ${PAGE}/rocket.hpp TYPE Rocket)
endif()
