#!/usr/bin/env bash
# Trains under Slurm, with one rank for each GPU. Shortly before the time limit it saves and requeues itself, and each
# later start resumes. RUN_DIR must be on a file system that every node sees.
#   sbatch [--nodes=N ...] scripts/slurm.sbatch CONFIG RUN_DIR [--set key=value]...
#SBATCH --job-name=cognate
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=8
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -u
[ $# -ge 2 ] || { echo "usage: sbatch scripts/slurm.sbatch CONFIG RUN_DIR [--set key=value]..." >&2; exit 2; }
config=$1 run=$2
shift 2
cognate=${COGNATE:-build-cuda/bin/cognate}

if [ -e "$run/config.yaml" ]; then
  command=(resume "$run")
else
  command=(pretrain "$config" --set "run.dir=$run")
fi

# Without --batch, scancel signals the ranks and not this script.
out_of_time=0
trap 'out_of_time=1; scancel --signal=TERM "$SLURM_JOB_ID"' USR1

srun --kill-on-bad-exit=1 "$cognate" "${command[@]}" "$@" &
job=$!
wait $job
status=$?
if [ $out_of_time = 1 ]; then
  wait $job # the first wait ended with the signal
  status=$?
  [ $status = 0 ] || exec scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
