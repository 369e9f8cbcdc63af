#!/usr/bin/env bash
# Run the demo through sbatch, on a one-node SLURM cluster that this script starts on loopback and stops again.
# Needs Debian, root, and citelens[slurm] on the PATH.   Usage: checks/slurm.sh FOLDER [SNAKEMAKE ARGUMENTS]
set -euo pipefail
mkdir -p "$1" && folder=$(realpath "$1") && shift
if ! command -v slurmctld >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends slurm-wlm munge >/dev/null
fi

cluster=$(mktemp -d) && chmod 755 "$cluster" && mkdir "$cluster"/{bin,state,spool}
export SLURM_CONF=$cluster/slurm.conf
node=$(hostname -s)
# The node has two mock GPUs, so that the requests for them go through the scheduler too.
printf 'Name=gpu File=%s\n' /dev/null /dev/zero >"$cluster/gres.conf"
cat >"$SLURM_CONF" <<END
ClusterName=check
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort=16817
SlurmdPort=16818
SlurmUser=root
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
JobCompType=jobcomp/filetxt
JobCompLoc=$folder/jobs.txt
MinJobAge=3600
GresTypes=gpu
$(slurmd -C | head -1) NodeAddr=127.0.0.1 Gres=gpu:2
PartitionName=main Nodes=$node Default=YES State=UP
END

# The plugin clears SLURM's variables before it calls srun, which would then miss this configuration.
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$cluster/bin/srun"
chmod +x "$cluster/bin/srun" && export PATH=$cluster/bin:$PATH

daemons=()
stop() {
    scancel --me 2>/dev/null || true
    kill "${daemons[@]}" && wait
    rm -rf "$cluster"
}
trap stop EXIT
mungekey --create --keyfile "$cluster/munge.key"
munged --foreground --force --socket "$cluster/munge.socket" --key-file "$cluster/munge.key" \
    --pid-file "$cluster/munge.pid" --seed-file "$cluster/munge.seed" &>"$folder/munged.log" &
daemons+=($!)
sleep 1
for daemon in slurmctld slurmd; do
    $daemon -D &>"$folder/$daemon.log" &
    daemons+=($!)
done
timeout 60 bash -c 'until sinfo --noheader --format=%t 2>/dev/null | grep -qx idle; do sleep 1; done'

# It has no accounting database, and few cores for a group to share. The jobs that ask for a mock GPU train on the CPU.
citelens run --out "$folder/results" -- "$@" --profile slurm --cores "$(nproc)" \
    --config 'forecast={hardware: {device: cpu}}' --set-resources backtest:gpu=1 freeze_features:gpu=1 \
    --slurm-no-account --slurm-status-command squeue --slurm-init-seconds-before-status-checks 1 \
    --seconds-between-status-checks 1

test -s "$folder/results/report/index.html"
echo "$(grep -c JobState=COMPLETED "$folder/jobs.txt") of $(wc -l <"$folder/jobs.txt") SLURM jobs completed;" \
    "$(scontrol --oneliner show jobs | grep -c 'TresPerJob=gres:gpu:1') had a GPU."
sha256sum "$folder"/results/report/*.csv
