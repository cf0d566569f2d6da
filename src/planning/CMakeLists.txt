target_sources(cemkit PRIVATE closed_loop.cpp mpc.cpp)
