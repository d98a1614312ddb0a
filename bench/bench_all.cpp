#include "support/cli/bench_all_main.h"

int main(int argc, char** argv) { clgauge::BenchAllMain(argc, argv); }
