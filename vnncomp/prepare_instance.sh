#!/usr/bin/env bash
# VNN-COMP's preparation: prepare_instance.sh v1 CATEGORY ONNX VNNLIB
# Nothing is converted or cached, so this only checks the installation.
set -euo pipefail

if [[ $# -ne 4 || $1 != v1 ]]; then
	echo "usage: $0 v1 CATEGORY ONNX VNNLIB" >&2
	exit 2
fi
if [[ ! -x $(dirname "${BASH_SOURCE[0]}")/bin/uintlab ]]; then
	echo "$0: run install_tool.sh first" >&2
	exit 1
fi
