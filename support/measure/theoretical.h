#pragma once

#include <string_view>

#include "support/opencl/device.h"

namespace clgauge {

// Operations per second that the device's units allow for "double", "float", "half", "int" or
// "dot_char4", counting a multiply-add as 2. It is 0 where that is not really known: for any other
// type, for an implausible clock, and for hardware whose units and clock the driver does not
// reveal.
double TheoreticalRate(const Device& device, std::string_view type);

}  // namespace clgauge
