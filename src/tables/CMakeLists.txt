target_sources(cemkit PRIVATE grid.cpp mlp.cpp path.cpp table.cpp)
