// OpenCL-CLHPP, configured so that one binary serves OpenCL 1.2 to 3.0.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
// Not 120, with which the 2023.02 header does not compile.
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
