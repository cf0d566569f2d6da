find_package(GTest 1.11 CONFIG QUIET)
if(NOT GTest_FOUND)
  FetchContent_Declare(googletest GIT_REPOSITORY https://github.com/google/googletest
                       GIT_TAG release-1.12.1 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(googletest)
endif()
find_package(rapidcheck CONFIG QUIET)
if(NOT rapidcheck_FOUND)
  # It makes no releases. Its submodules serve only its own tests.
  FetchContent_Declare(rapidcheck GIT_REPOSITORY https://github.com/emil-e/rapidcheck
                       GIT_TAG ff6af6fc683159deb51c543b065eba14dfcf329b GIT_SUBMODULES "")
  FetchContent_MakeAvailable(rapidcheck)
endif()
include(GoogleTest)

add_library(test_models STATIC)
target_link_libraries(test_models PUBLIC cemkit_tasks)
foreach(model DoubleIntegrator Point Calculator)
  cemkit_add_model(test_models HEADER support/models.hpp TYPE test::${model})
endforeach()

foreach(model Slider Rover Surveyor)
  cemkit_add_model(test_models HEADER support/robots.hpp TYPE test::${model})
endforeach()
cemkit_add_model(test_models HEADER support/shuttle.hpp TYPE test::Shuttle)

add_library(test_support STATIC support/main.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC test_models cemkit_internal cemkit_dep_Eigen3
                      cemkit_dep_nlohmann_json GTest::gmock rapidcheck)
# The tests' own code only checks, and builds in half the time this way.
target_compile_options(test_support PUBLIC -O1 -Wno-missing-field-initializers)

# The contract: what every back end must do.
add_library(contract OBJECT
  actuator_test.cpp board_test.cpp callback_test.cpp caller_test.cpp math_test.cpp methods_test.cpp
  mpc_test.cpp optimizer_test.cpp page_test.cpp policy_test.cpp property_test.cpp rollout_test.cpp
  stages_test.cpp tables_test.cpp team_test.cpp trainer_test.cpp)
target_link_libraries(contract PUBLIC test_support)

add_executable(engine_tests riccati_test.cpp threads_test.cpp)
target_link_libraries(engine_tests PRIVATE contract)
gtest_discover_tests(engine_tests NO_PRETTY_VALUES)

add_executable(allocation_tests allocation_test.cpp soak_test.cpp)
target_link_libraries(allocation_tests PRIVATE test_support)
gtest_discover_tests(allocation_tests NO_PRETTY_VALUES)

# What scripts/gpu-check runs lies in one folder, to be copied to a machine with a GPU.
set_target_properties(engine_tests allocation_tests PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/checks)
if(debian_httplib_FOUND)
  file(GLOB names ${debian_httplib_LINK_LIBRARIES}.*)
  file(COPY ${names} DESTINATION ${PROJECT_BINARY_DIR}/checks)
endif()

add_executable(locale_host program/locale_host.cpp)
target_link_libraries(locale_host PRIVATE cemkit_tasks)

add_test(NAME Example COMMAND hover)

if(CEMKIT_HAS_CUDA)
  target_sources(engine_tests PRIVATE compile_ahead_test.cpp curand_test.cpp nvrtc_test.cpp)
  target_link_libraries(engine_tests PRIVATE CUDA::toolkit)

  # Under the driver's name, so that the library finds it loaded. It stands for the runtime too.
  add_library(emulated_device SHARED emulator/device.cpp)
  target_link_libraries(emulated_device PRIVATE cemkit_internal CUDA::toolkit)
  set_target_properties(emulated_device PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                        CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY emulator)

  # The contract again, with the kernels' per-thread code on the host under AddressSanitizer.
  add_executable(emulated_tests emulator/failure_test.cpp emulator/gpu.cpp emulator/ranks_test.cpp
                 emulator/stages.cpp)
  target_include_directories(emulated_tests BEFORE PRIVATE emulator)
  target_link_libraries(emulated_tests PRIVATE emulated_device contract CUDA::toolkit)
  target_compile_options(emulated_tests PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(emulated_tests PRIVATE -fsanitize=address,undefined)
  add_test(NAME KernelsOnTheHost COMMAND emulated_tests --gtest_filter=*/cuda:Cuda*
           --gtest_brief=1)
endif()
