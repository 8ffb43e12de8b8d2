#!/usr/bin/env bash
#SBATCH --job-name=uintlab-merge
# The step after the array that submit.sh starts: merge.sbatch UINTLAB INSTANCES.csv DIR SHARDS
set -euo pipefail

uintlab=$1 list=$2 dir=$3 shards=$4
export MALLOC_ARENA_MAX=1 # as in shard.sbatch
exec "$uintlab" merge "$list" "$dir"/part-*-of-"$shards".csv --out "$dir/results.csv"
