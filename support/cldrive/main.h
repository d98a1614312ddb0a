#pragma once

namespace clgauge::drive {

// The main function of bench_drive.
[[noreturn]] void BenchDriveMain(int argc, char** argv);

}  // namespace clgauge::drive
