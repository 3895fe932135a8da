#!/usr/bin/env bash
# Usage: cluster.sh COMMAND...
# Runs a command beside a real Kubernetes node. Both are in namespaces of their own, with no route out, and the
# node ends with the command. No setting of the machine changes. It needs root and cgroup v1.
# The command gets kubectl, and the variables that docs/building.md lists for a cluster of your own.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

(($# > 0)) || fail 'Usage: cluster.sh COMMAND...'
[[ $(id -u) == 0 && -d /sys/fs/cgroup/memory ]] ||
	fail 'The test cluster needs root and cgroup v1.' 'Elsewhere, give the tests a cluster of your own: see docs/building.md.'
programs=${KUBERNETES_PROGRAMS:-$here/../cache/kubernetes/bin}
export PATH=$programs:$PATH:/usr/sbin:/sbin
for program in etcd kube-apiserver kubelet kubectl containerd runc ip; do
	command -v $program >/dev/null || fail "$program is missing. Run: build/setup.sh cluster"
done

state=$(mktemp -d)
chmod 755 "$state"
groups=() node=''

finish() {
	[[ -z $node ]] || kill -KILL "$node" 2>/dev/null || true
	for group in "${groups[@]}"; do
		for _ in {1..100}; do # until its last process has gone
			find "$group" -depth -type d -exec rmdir {} + 2>/dev/null && break
			sleep 0.1
		done
	done
	rm -rf "$state"
}
trap finish EXIT

# The kubelet arranges cgroups as it likes, so it gets one below ours in each hierarchy, and sees that as the top.
while IFS=: read -r _ controllers path; do
	parent=/sys/fs/cgroup/${controllers#name=}${path%/}
	[[ -n $controllers ]] || parent=/sys/fs/cgroup/unified${path%/}
	[[ -d $parent ]] || continue
	group=$parent/spinney-${state##*.}
	mkdir "$group"
	groups+=("$group")
	for setting in cpuset.cpus cpuset.mems; do
		[[ ! -f $group/$setting ]] || cat "$parent/$setting" >"$group/$setting"
	done
done </proc/self/cgroup

(
	for group in "${groups[@]}"; do echo $BASHPID >"$group/cgroup.procs"; done
	exec setpriv --pdeathsig KILL unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child --mount-proc "$here/node.sh" "$state" "$@"
) <&0 &
node=$!
status=0
wait $node || status=$?
node=''
exit $status
