#!/usr/bin/env bash
# Verifies a list of instances as a Slurm job array, and then merges the shards into DIR/results.csv.
# Submitting it again goes on from the rows that are done.
set -euo pipefail

if [[ $# -lt 3 || ! $3 =~ ^[1-9][0-9]*$ ]]; then
	echo "usage: [UINTLAB=PROGRAM] [CORES=N] $0 INSTANCES.csv DIR SHARDS [FLAGS OF BENCH]" >&2
	exit 2
fi
list=$1 dir=$2 shards=$3
shift 3
if [[ ! -f $list ]]; then
	echo "$0: there is no file $list" >&2
	exit 1
fi
if ! uintlab=$(command -v "${UINTLAB:-uintlab}"); then
	echo "$0: ${UINTLAB:-uintlab} was not found; put it on PATH, or its path in UINTLAB" >&2
	exit 1
fi
# A name that starts with a dash must not pass for a flag.
[[ $list != -* ]] || list=./$list
[[ $dir != -* ]] || dir=./$dir
here=$(dirname "${BASH_SOURCE[0]}")
mkdir -p -- "$dir"
logs=${dir//%/%%} # Slurm expands % in the name of a log

array=$(sbatch --parsable --array="1-$shards" --cpus-per-task="${CORES:-1}" --output="$logs/part-%a-of-$shards.log" \
	"$here/shard.sbatch" "$uintlab" "$list" "$dir" "$shards" "$@")
# The merge runs even if a shard fails, and then says which rows are missing.
merge=$(sbatch --parsable --dependency="afterany:${array%%;*}" --output="$logs/merge.log" \
	"$here/merge.sbatch" "$uintlab" "$list" "$dir" "$shards")
echo "job ${array%%;*} runs the shards, and job ${merge%%;*} then writes $dir/results.csv"
