# Compiled apart, so that compile/ can list their functions.
add_library(cemkit_tables OBJECT grid.cpp mlp.cpp path.cpp table.cpp)
target_link_libraries(cemkit_tables PRIVATE cemkit_internal cemkit_dep_nlohmann_json)
target_compile_options(cemkit_tables PRIVATE -fno-lto -fno-fast-math -fno-math-errno)
target_sources(cemkit PRIVATE $<TARGET_OBJECTS:cemkit_tables>)
