#pragma once

namespace clgauge::drive {

// All of bench_drive.
[[noreturn]] void BenchDriveMain(int argc, char** argv);

}  // namespace clgauge::drive
