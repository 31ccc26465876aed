#!/usr/bin/env bash
# Runs a command beside a throwaway one-node Slurm. Start it as root through
# `unshare --net --mount --uts --pid --fork --mount-proc`, so that it touches nothing outside.
set -euo pipefail
state=$1
shift

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # Slurm's address lookup wants one besides 127.0.0.1
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /etc/slurm  # the inner srun reads its configuration from nowhere else
mkdir -p /run/munge "$state"/{controller,node}
cat > /etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
JobCompType=jobcomp/filetxt
JobCompLoc=$state/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=200000 Gres=gpu:1
PartitionName=main Nodes=localhost Default=YES State=UP
CONF
echo "Name=gpu File=/dev/null" > /etc/slurm/gres.conf  # a stand-in, so that a job may ask for a GPU

mungekey --create --keyfile "$state/munge.key"
munged --force --key-file "$state/munge.key" --log-file "$state/munge.log" --seed-file "$state/munge.seed"
slurmctld
slurmd
for _ in $(seq 60); do
    [ "$(sinfo --noheader --format %t)" = idle ] && break
    sleep 0.5
done
"$@"
