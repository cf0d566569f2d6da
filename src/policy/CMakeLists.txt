target_sources(cemkit PRIVATE actor.cpp c_header.cpp packed_policy.cpp policy_file.cpp)
