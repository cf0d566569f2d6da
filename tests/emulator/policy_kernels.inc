// The kernels of policy_test.cpp, as entries of the list in gpu.cpp.
NETWORK(Shuttle, 6, L{3, linear}),
NETWORK(Shuttle, 23, L{4, leaky_relu}, L{3, linear}),
