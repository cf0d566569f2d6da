add_executable(hover hover.cpp)
target_link_libraries(hover PRIVATE cemkit::cemkit)
cemkit_add_model(hover HEADER rocket.hpp TYPE Rocket)
