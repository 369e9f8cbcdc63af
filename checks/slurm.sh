#!/usr/bin/env bash
# Run the demo through sbatch, on a SLURM cluster that this script starts on loopback and stops again.
# Needs Debian, root, and citelens[slurm] on the PATH.   Usage: checks/slurm.sh FOLDER [SNAKEMAKE ARGUMENTS]
set -euo pipefail
mkdir -p "$1" && folder=$(realpath "$1") && shift
if ! command -v slurmctld >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends slurm-wlm munge >/dev/null
fi

cluster=$(mktemp -d) && chmod 755 "$cluster" && mkdir -p "$cluster"/{bin,state,spool/{cpu,gpu}-node}
export SLURM_CONF=$cluster/slurm.conf
node=$(hostname -s)
# As on most clusters, the default partition has no GPU. The other has two mock ones, which the jobs cannot see, so
# that they train on the CPU. Both nodes are this machine, and claim the 8 CPUs that the largest job may ask for.
printf 'NodeName=gpu-node Name=gpu File=%s Flags=no_gpu_env\n' /dev/null /dev/zero >"$cluster/gres.conf"
cat >"$SLURM_CONF" <<END
ClusterName=check
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort=16817
SlurmdParameters=config_overrides
SlurmUser=root
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool/%n
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd-%n.pid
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
NodeName=DEFAULT NodeHostname=$node NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
NodeName=cpu-node Port=16818
NodeName=gpu-node Port=16819 Gres=gpu:2
PartitionName=main Nodes=cpu-node Default=YES State=UP
PartitionName=accelerated Nodes=gpu-node State=UP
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
slurmctld -D &>"$folder/slurmctld.log" &
daemons+=($!)
for name in cpu-node gpu-node; do
    slurmd -D -N $name &>"$folder/$name.log" &
    daemons+=($!)
done
timeout 60 bash -c 'until [ "$(sinfo --noheader --Node --format=%t 2>/dev/null | grep -cx idle)" = 2 ]; do sleep 1; done'

# The cluster has no accounting database.
citelens run --out "$folder/results" -- "$@" --profile slurm \
    --slurm-no-account --slurm-status-command squeue --slurm-init-seconds-before-status-checks 1 \
    --seconds-between-status-checks 1

test -s "$folder/results/report/index.html"
echo "$(grep -c JobState=COMPLETED "$folder/jobs.txt") of $(wc -l <"$folder/jobs.txt") SLURM jobs completed;" \
    "$(scontrol --oneliner show jobs | grep -c 'Partition=accelerated.*TresPerJob=gres:gpu:1') had a GPU."
sha256sum "$folder"/results/report/*.csv
