#!/usr/bin/env bash
# VNN-COMP's runner: run_instance.sh v1 CATEGORY ONNX VNNLIB RESULTS TIMEOUT
# Writes the verdict and any counterexample to RESULTS. The category changes nothing.
set -euo pipefail

if [[ $# -ne 6 || $1 != v1 ]]; then
	echo "usage: $0 v1 CATEGORY ONNX VNNLIB RESULTS TIMEOUT" >&2
	exit 2
fi
onnx=$3 vnnlib=$4 results=$5 timeout=$6

"$(dirname "${BASH_SOURCE[0]}")/bin/uintlab" verify --timeout "$timeout" -- "$onnx" "$vnnlib" >"$results" ||
	echo error >"$results"
