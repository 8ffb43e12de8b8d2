#!/bin/sh
# Runs the tests, and lists each one that was skipped with its reason.
# Arguments go to go test, before the packages.
cd "$(dirname "$0")/.." || exit
exec go run gotest.tools/gotestsum@v1.13.0 --format pkgname --format-hide-empty-pkg -- -timeout 25m "$@" ./...
