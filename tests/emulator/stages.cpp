// The model-independent kernels, compiled for the host.

#include "emulator/host_cuda.hpp"

// NOLINTBEGIN(bugprone-suspicious-include)
#include "kernels/sample.cu"
#include "kernels/select.cu"
#include "kernels/update.cu"
// NOLINTEND(bugprone-suspicious-include)
