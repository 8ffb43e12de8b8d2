#!/usr/bin/env bash
# Usage: mirror.sh SHARED MIRROR
# CI has no network, so it lays the published files in SHARED out as OWNER/REPO/path, by symbolic links in the new folder MIRROR.
set -euo pipefail
shared=$(realpath "$1") mirror=$2

link() {
  mkdir -p "$(dirname "$mirror/$2")"
  cp -RsT --no-preserve=mode "$shared/$1" "$mirror/$2"
}

link published .
link vnncomp/mnist_fc ChristopherBrix/vnncomp2022_benchmarks/benchmarks/mnist_fc
link vnncomp/oval21 ChristopherBrix/vnncomp2022_benchmarks/benchmarks/oval21
link vnncomp/nn4sys_2023 ChristopherBrix/vnncomp2023_benchmarks/benchmarks/nn4sys
link vnncomp/acasxu ChristopherBrix/vnncomp2024_benchmarks/benchmarks/acasxu_2023
link vnncomp/nn4sys ChristopherBrix/vnncomp2024_benchmarks/benchmarks/nn4sys_2023
link vnncomp/tllverifybench ChristopherBrix/vnncomp2024_benchmarks/benchmarks/tllverifybench_2023
link vnncomp/vnnlib-samples VNNLIB/VNNLIB-Standard/syntax/test
# This file is not published; testdata/reference/README.md says how it is made.
link reference/nn4sysbench/extra/bloom_filter_trained.onnx derived/NN4SysBench/bloom_filter_trained.onnx
