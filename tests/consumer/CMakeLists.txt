# A user's project, with flags that such projects really have: two plugins, each with its own model
# called Rover, and a host that knows nothing of cemkit. tests/program/test_package.py builds it.
cmake_minimum_required(VERSION 3.22)
project(rover CXX)

if(CEMKIT_SOURCE)
  add_subdirectory(${CEMKIT_SOURCE} cemkit)
else()
  find_package(cemkit REQUIRED)
endif()

function(add_plugin name target)
  add_library(${name} MODULE plugin.cpp)
  target_link_libraries(${name} PRIVATE cemkit::cemkit)
  target_compile_options(${name} PRIVATE -DTARGET=${target} -O1 -ffast-math)
  cemkit_add_model(${name} HEADER rover.hpp TYPE Rover)
endfunction()
add_plugin(near 3)
add_plugin(far 5)

add_executable(host host.cpp)
target_link_libraries(host PRIVATE ${CMAKE_DL_LIBS})

# As a Python extension is built: the library's symbols are out of anyone's reach.
add_library(loader MODULE loader.cpp)
target_link_libraries(loader PRIVATE cemkit::cemkit)
target_link_options(loader PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(loader PROPERTIES CXX_VISIBILITY_PRESET hidden)
