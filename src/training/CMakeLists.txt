target_sources(cemkit PRIVATE checkpoint_file.cpp resume.cpp scaling.cpp setup.cpp trainer.cpp)
