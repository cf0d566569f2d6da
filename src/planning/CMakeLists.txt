target_sources(cemkit PRIVATE closed_loop.cpp history.cpp mpc.cpp open_loop.cpp plant.cpp problem.cpp
               setup.cpp simulator.cpp solver.cpp timing.cpp trial.cpp)
