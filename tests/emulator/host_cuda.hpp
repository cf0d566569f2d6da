#pragma once

// Lets the host compiler build cuRAND's device code.

#include <cuda_runtime.h>

#define QUALIFIERS static inline
#include <curand_kernel.h>
