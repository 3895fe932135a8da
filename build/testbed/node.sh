#!/usr/bin/env bash
# The first process in the namespaces that cluster.sh makes: starts the node, and then runs the command.
set -euo pipefail
[[ $$ == 1 ]] || { echo 'Run cluster.sh, which gives this its namespaces.' >&2 && exit 2; }
here=$(cd "$(dirname "$0")" && pwd)
state=$1
shift

# A bridge that exists only in here. Pods reach the tests' servers at its address.
address=10.88.0.1
api=https://127.0.0.1:6443

# Each mount hides something of the machine's that the kubelet would otherwise change.
confine() {
	hostname node
	ip link set lo up
	ip link add pods type bridge
	ip link set pods address 02:00:00:88:00:01 up
	ip address add $address/24 dev pods

	local hierarchies name setting
	hierarchies=$(awk '$3 == "cgroup" { sub(".*/", "", $2); print $2 }' /proc/self/mounts)
	umount --recursive /sys
	mount -t sysfs -o ro sysfs /sys
	mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
	for name in $hierarchies; do
		mkdir "/sys/fs/cgroup/$name"
		mount -t cgroup -o "${name/#systemd/none,name=systemd}" cgroup "/sys/fs/cgroup/$name"
	done
	for name in vm kernel fs; do
		mount --bind "/proc/sys/$name" "/proc/sys/$name"
		mount -o remount,bind,ro "/proc/sys/$name"
	done
	# It insists on these values, so it is shown files that hold them.
	for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
		kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
		replace "/proc/sys/${setting%=*}" "${setting#*=}"
	done
	replace /etc/resolv.conf 'nameserver 127.0.0.1'
	replace /etc/hosts '127.0.0.1 localhost node'
	mount -t tmpfs tmpfs /run
	for name in lib log; do
		mkdir -p "var/$name"
		mount --bind "var/$name" "/var/$name"
	done
	mount --bind /dev/null /dev/kmsg
	mount --make-rshared / # among our own namespaces: unshare has already cut the tie to the machine's
}

replace() {
	echo "$2" >"${1##*/}"
	mount --bind "${1##*/}" "$1"
}

certify() {
	local name=$1 subject=$2
	shift 2
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "$subject" -keyout "$name.key" -out "$name.crt" "$@" 2>/dev/null
}

configure() {
	certify server /CN=node -addext "subjectAltName=IP:127.0.0.1,IP:$address"
	certify admin /O=system:masters/CN=admin
	(umask 077 && openssl ecparam -name prime256v1 -genkey -noout -out accounts.key)
	cat >kubeconfig <<-END
		apiVersion: v1
		kind: Config
		current-context: testbed
		contexts: [{name: testbed, context: {cluster: testbed, user: admin}}]
		clusters: [{name: testbed, cluster: {server: "$api", certificate-authority: $state/server.crt}}]
		users: [{name: admin, user: {client-certificate: $state/admin.crt, client-key: $state/admin.key}}]
	END
	mkdir cni
	cat >cni/pods.conflist <<-END
		{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods",
		"ipam": {"type": "host-local", "ranges": [[{"subnet": "${address%.*}.0/24", "gateway": "$address"}]]}}]}
	END
	cat >containerd.toml <<-END
		version = 2
		root = "$state/containerd"
		disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs", "io.containerd.snapshotter.v1.btrfs",
		"io.containerd.snapshotter.v1.devmapper", "io.containerd.snapshotter.v1.zfs"]
		[plugins."io.containerd.grpc.v1.cri"]
		sandbox_image = "localhost/spinney-pause:test"
		restrict_oom_score_adj = true
		disable_apparmor = true
		cni = {bin_dir = "/usr/lib/cni", conf_dir = "$state/cni"}
	END
	cat >kubelet.yaml <<-END
		apiVersion: kubelet.config.k8s.io/v1beta1
		kind: KubeletConfiguration
		containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
		address: $address
		tlsCertFile: $state/server.crt
		tlsPrivateKeyFile: $state/server.key
		authentication: {anonymous: {enabled: false}, x509: {clientCAFile: $state/admin.crt}}
		cgroupDriver: cgroupfs
		failCgroupV1: false
		failSwapOn: false
		protectKernelDefaults: true
		oomScoreAdj: 0
		makeIPTablesUtilChains: false
		resolvConf: ""
		volumePluginDir: $state/plugins
		imageGCHighThresholdPercent: 100
		evictionHard: {memory.available: 100Mi}
		nodeStatusUpdateFrequency: 2s
	END
}

# start LOG COMMAND... leaves it running. It ends with this process, as everything in the namespace does.
start() {
	env -i PATH="$PATH" HOME="$state" GOGC=400 "${@:2}" </dev/null >"$1.log" 2>&1 &
}

await() {
	local limit=$((SECONDS + 120))
	until "$@" >/dev/null 2>&1; do
		if ((SECONDS > limit)); then
			tail -n 15 ./*.log >&2
			echo "The test cluster did not start. It was waiting for: $*" >&2
			exit 1
		fi
		sleep 0.2
	done
}

ask() { curl --silent --fail --noproxy '*' --cacert server.crt --cert admin.crt --key admin.key "$api$1"; }
admin() { kubectl --kubeconfig=kubeconfig --cache-dir=cache "$@"; }
node_is_ready() { [[ $(ask /api/v1/nodes/node) == *KubeletReady* ]]; }

# There is no provisioner, so the volumes are made ahead. Each is used once.
storage() {
	echo '{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": "kubernetes.io/no-provisioner",
		"metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}}'
	for number in {1..40}; do volume standard "volume-$number"; done
	for number in {1..5}; do
		volume cramped "cramped-$number"
		mount -t tmpfs -o size=1m tmpfs "volumes/cramped-$number"
	done
}

volume() {
	mkdir -p "volumes/$2"
	cat <<-END
		{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "$2"}, "spec": {
		"storageClassName": "$1", "capacity": {"storage": "10Gi"}, "accessModes": ["ReadWriteOnce"], "local": {"path": "$state/volumes/$2"},
		"nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "Exists"}]}]}}}}
	END
}

pushd "$state" >/dev/null
confine
configure
start containerd containerd --config containerd.toml
start etcd etcd --data-dir /run/etcd --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 --listen-peer-urls http://127.0.0.1:2380
start api kube-apiserver --etcd-servers=http://127.0.0.1:2379 --bind-address=127.0.0.1 --advertise-address=$address --service-cluster-ip-range=10.89.0.0/24 \
	--tls-cert-file=server.crt --tls-private-key-file=server.key --client-ca-file=admin.crt --authorization-mode=RBAC \
	--service-account-issuer=$api --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key \
	--kubelet-preferred-address-types=InternalIP --kubelet-certificate-authority=server.crt --kubelet-client-certificate=admin.crt --kubelet-client-key=admin.key \
	--disable-admission-plugins=TaintNodesByCondition
"$here/images.sh" images
await ctr version
for image in images/*.tar; do ctr --namespace k8s.io images import "$image" >/dev/null; done
await ask /readyz
start controllers kube-controller-manager --kubeconfig=kubeconfig --leader-elect=false --secure-port=0 --flex-volume-plugin-dir="$state/plugins" \
	--controllers=statefulset,garbagecollector,serviceaccount,namespace,resourcequota,persistentvolume-binder,pvc-protection,pv-protection
start scheduler kube-scheduler --kubeconfig=kubeconfig --leader-elect=false --secure-port=0
start kubelet kubelet --config=kubelet.yaml --kubeconfig=kubeconfig --node-ip=$address --hostname-override=node
storage | admin create --validate=false --filename=- >/dev/null
await node_is_ready
await ask /api/v1/namespaces/default/serviceaccounts/default
popd >/dev/null

echo "==> The test cluster started in $SECONDS s" >&2
SPINNEY_TEST_KUBECONFIG=$state/kubeconfig SPINNEY_TEST_ADDRESS=$address SPINNEY_TEST_CRAMPED_CLASS=cramped "$@"
exit # keeps bash from becoming the command: the first process must reap orphans
