# Fails a pull request that makes an OpenCL kernel slower, or breaks it. It runs on PoCL, so it needs
# no GPU. Copy this file to .github/workflows/, and set the values under `env`.
name: Kernel gate

on: pull_request

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # Where git can clone clgauge from, and a commit or tag of it. As written, they come from your
  # repository's variables.
  CLGAUGE_URL: ${{ vars.CLGAUGE_URL }}
  CLGAUGE_COMMIT: ${{ vars.CLGAUGE_COMMIT }}
  # Flags of bench_all, as in a shell at the top of your repository. An edit that changes the launch
  # fails the gate, so give the sizes, and each --arg too to be sure. With --reference, a wrong result
  # fails the gate too.
  KERNELS: --srcs=kernels/saxpy.cl --gsize=4194304 --lsize=128
  # Options of bench_gate, as in a shell. With --any-launch, a kernel whose launch changed is judged
  # by its time.
  GATE_OPTIONS: ""

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - name: Check out the change
        uses: actions/checkout@v6
        with:
          path: new
          persist-credentials: false

      - name: Check out its base
        uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false

      - name: Fetch clgauge
        run: |
          git clone --quiet -- "${CLGAUGE_URL:?say where clgauge is}" clgauge
          git -C clgauge checkout --quiet "${CLGAUGE_COMMIT:?name a commit or tag of clgauge}"

      - name: Restore the compiler's cache
        uses: actions/cache@v5
        with:
          path: ~/.cache/ccache
          key: clgauge-${{ runner.arch }}-${{ env.CLGAUGE_COMMIT }}

      - name: Build clgauge
        env:
          CMAKE_CXX_COMPILER_LAUNCHER: ccache
        run: |
          sudo apt-get -q update
          sudo apt-get -q install -y --no-install-recommends ccache pocl-opencl-icd
          clgauge/scripts/build

      - name: Gate the kernels
        env:
          GATE_DIR: results
        run: |
          export PATH=$PWD/clgauge/build:$PATH
          # Whatever the base lacks cannot be compared yet, but it must run.
          status=0
          (cd base && eval "bench_all --benchmark_list_tests $KERNELS") || status=$?
          if ((status == 2)); then
            echo "::warning::The base cannot run these flags, so no times are compared."
            cd new && eval "bench_all $KERNELS"
            exit
          fi
          eval "set -- $GATE_OPTIONS"
          clgauge/scripts/gate_recipe "cd base && bench_all $KERNELS" "cd new && bench_all $KERNELS" \
            -- --format markdown "$@" | tee -a "$GITHUB_STEP_SUMMARY"

      - name: Keep the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: kernel-gate
          path: results
          if-no-files-found: ignore
