cemkit_add_model(test_models HEADER support/shuttle.hpp TYPE test::Shuttle)
target_sources(contract PRIVATE policy_test.cpp)
