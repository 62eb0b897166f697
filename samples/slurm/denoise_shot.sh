#!/usr/bin/env bash
# Denoises a shot as a Slurm job array. Each task reads its neighbours too, so the tasks need no
# order, and write the same bytes as one long run would on the same kind of device.
#
#   denoise_shot.sh 'shot/noisy.####.exr' clean/ 1001 1240 [OPTION_OF_RML_DENOISE...]
#
# FRAMES_A_TASK is 20 by default, and RML names the program. sbatch takes its own options from
# variables such as SBATCH_PARTITION and SBATCH_GRES. Run it again to finish what is missing.
set -euo pipefail

if (($# < 4)) || [[ ! $3-$4-${FRAMES_A_TASK:=20} =~ ^[0-9]+-[0-9]+-0*[1-9][0-9]*$ ]] ||
  ((10#$3 > 10#$4)); then
  echo "usage: $0 IMAGES OUTPUT FIRST LAST [OPTION...]" >&2
  exit 2
fi
images=$1 output=$2 first=$((10#$3)) last=$((10#$4)) step=$((10#$FRAMES_A_TASK))

if [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
  RML=$(type -P "${RML:-rml}") || { echo "$0: put rml on the path, or name it in RML" >&2 && exit 1; }
  export RML FRAMES_A_TASK
  exec sbatch --job-name denoise --array "0-$(((last - first) / step))" "$0" "$@"
fi

from=$((first + SLURM_ARRAY_TASK_ID * step))
to=$((from + step - 1 < last ? from + step - 1 : last))
exec "$RML" denoise --temporal "$images" -o "$output" --frames "$from-$to" --skip-existing "${@:5}"
