#!/usr/bin/env bash
#SBATCH --job-name=uintlab-shard
# One task of the array that submit.sh starts: shard.sbatch UINTLAB INSTANCES.csv DIR SHARDS [FLAGS OF BENCH]
set -euo pipefail

uintlab=$1 list=$2 dir=$3 shards=$4
shift 4
# Under ulimit -v, a program that links the C library runs out of addresses without this.
export MALLOC_ARENA_MAX=1
exec "$uintlab" bench "$list" --out "$dir/part-$SLURM_ARRAY_TASK_ID-of-$shards.csv" \
	--shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}" "$@"
