#include "support/cldrive/main.h"

int main(int argc, char** argv) { clgauge::drive::BenchDriveMain(argc, argv); }
