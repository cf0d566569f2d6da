target_sources(cemkit PRIVATE scaling.cpp trainer.cpp)
