#!/usr/bin/env bash
# One job for each entry of a batch, and then one that compares them:
#
#     netage batch scripts/releases.toml --plan    # the number of entries, and their time and memory
#     runs=$(sbatch --parsable --array=1-8 scripts/releases.slurm scripts/releases.toml)
#     sbatch --dependency=afterany:$runs scripts/releases.slurm scripts/releases.toml
#
# A job that is preempted or runs out of time goes on from its finished pieces when it is submitted again.
#SBATCH --job-name=netage
#SBATCH --cpus-per-task=8
#SBATCH --mem=16G
#SBATCH --time=02:00:00
#SBATCH --requeue
set -euo pipefail

netage batch "$1" --jobs "$SLURM_CPUS_PER_TASK" ${SLURM_ARRAY_TASK_ID:+--entry "$SLURM_ARRAY_TASK_ID"}
