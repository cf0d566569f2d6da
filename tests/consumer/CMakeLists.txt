# A user's project, built by `scripts/test --all` with flags that such projects really have.
cmake_minimum_required(VERSION 3.22)
project(rover CXX)

add_subdirectory(../.. cemkit)
add_executable(rover main.cpp)
target_link_libraries(rover PRIVATE cemkit::cemkit)
target_compile_options(rover PRIVATE -DTARGET=5 -O2 -ffast-math)
cemkit_add_model(rover HEADER rover.hpp TYPE Rover)
