// All that a benchmark needs: Google Benchmark, OpenCL's C++ bindings and the device fixture.
#pragma once

#include "support/cli/main.h"
#include "support/measure/device_benchmark.h"
#include "support/measure/host_timed.h"
#include "support/measure/near.h"
#include "support/measure/own_commands.h"
#include "support/opencl/errors.h"
#include "support/opencl/image.h"
