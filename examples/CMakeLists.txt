add_executable(hover hover.cpp)
target_link_libraries(hover PRIVATE cemkit::cemkit)
cemkit_add_model(hover HEADER rocket.hpp TYPE Rocket)

add_executable(follow_path follow_path.cpp)
target_link_libraries(follow_path PRIVATE cemkit::cemkit)
cemkit_add_model(follow_path HEADER robot.hpp TYPE Robot)
add_test(NAME FollowPath COMMAND follow_path)

if(CEMKIT_HAS_MPI)
  add_executable(train_on_ranks train_on_ranks.cpp)
  target_link_libraries(train_on_ranks PRIVATE cemkit::tasks MPI::MPI_CXX)
endif()
