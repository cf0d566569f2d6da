target_sources(cemkit PRIVATE packed_policy.cpp policy_file.cpp)
