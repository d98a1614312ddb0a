# Run with cmake -P: writes the text of SOURCE into HEADER as the constant NAME.
file(READ ${SOURCE} text)
file(WRITE ${HEADER} "// Generated from ${NAME}.cl.
#pragma once
#include \"support/opencl/kernel_file.h\"
namespace clgauge::kernels {
inline constexpr KernelFile ${NAME}{\"${NAME}.cl\", R\"clgauge(${text})clgauge\"};
}
")
