target_sources(cemkit PRIVATE agreement.cpp checkpoint_file.cpp ranks.cpp resume.cpp scaling.cpp setup.cpp trainer.cpp)
