# A project of your own, against an installed cemkit. See docs/install.md.
cmake_minimum_required(VERSION 3.22)
project(park CXX)

find_package(cemkit 0.1 REQUIRED)
add_executable(park park.cpp)
target_link_libraries(park PRIVATE cemkit::cemkit)
cemkit_add_model(park HEADER cart.hpp TYPE Cart)
