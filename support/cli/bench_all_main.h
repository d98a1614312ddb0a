#pragma once

namespace clgauge {

// All of bench_all, for the families that are linked into the program.
[[noreturn]] void BenchAllMain(int argc, char** argv);

}  // namespace clgauge
