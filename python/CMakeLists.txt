find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS PROTECT_STACK
  binding/episodes.cpp
  binding/gil.cpp
  binding/model.cpp
  binding/module.cpp
  binding/optimizer.cpp
  binding/options.cpp
  binding/planner.cpp
  binding/policy.cpp
  binding/simulator.cpp
  binding/trainer.cpp)
target_include_directories(_core PRIVATE .)
target_link_libraries(_core PRIVATE cemkit_tasks cemkit_internal)
# Keeps our copy of the CUDA runtime apart from any other in the process, such as PyTorch's.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
if(CEMKIT_HAS_CUDA)
  target_compile_definitions(_core PRIVATE CEM_HAS_CUDA)
  target_link_libraries(_core PRIVATE CUDA::cudart_static)
endif()

if(SKBUILD)
  include(Wheel.cmake)
  return()
endif()

# With links to the sources beside the extension, this folder of the build is importable.
set(package ${CMAKE_CURRENT_BINARY_DIR}/cemkit)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS cemkit/*.py cemkit/*.pyi cemkit/py.typed)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
