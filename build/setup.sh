#!/usr/bin/env bash
# Usage: setup.sh NEED...
# Installs the system packages that are missing for each need, and says so first. Silent when nothing is.
#   node      a recent Node.js (checked, never installed)
#   compiler  Go, git and a C compiler, for SQLite
#   window    that, and the GTK and WebKit headers
#   browser   Chromium, for Playwright
#   lfs       Git LFS, for the tests
#   sandbox   bubblewrap, for the tests
#   bus       D-Bus on Linux, for the tests of notifications
#   ssh       OpenSSH's client and server, for the tests of hosts
#   cluster   Kubernetes and a container runtime, for build/testbed; or kubectl, if the tests are given a cluster
#   gitea     a Gitea server, for the tests of pull requests
#   vnc       X and VNC servers, and a program to click on, for the tests of desktops
#   mingw     the C cross-compiler for Windows
#   desktop   a virtual desktop and namespaces, for tests of the real window and adapters
set -euo pipefail

have() { command -v "$1" >/dev/null 2>&1; }

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

system=$(uname -s)
manager=none
if [[ $system == Darwin ]]; then
	manager=brew
else
	for candidate in pacman dnf apt-get; do
		if have $candidate; then manager=$candidate; fi
	done
fi

missing=()
packages=()

# lack WHAT APT DNF PACMAN [BREW] notes something missing, with its packages in each manager.
lack() {
	local names=''
	case $manager in
	apt-get) names=$2 ;;
	dnf) names=$3 ;;
	pacman) names=$4 ;;
	brew) names=${5:-} ;;
	esac
	missing+=("$1")
	for name in $names; do packages+=("$name"); done
}

need_node() {
	have node && have npm || fail 'Node.js and npm are missing. Install Node.js 20.19 or newer from https://nodejs.org.'
	node -e 'const [a, b] = process.versions.node.split(".").map(Number)
		process.exit(a > 22 || (a === 22 && b >= 12) || (a === 20 && b >= 19) ? 0 : 1)' ||
		fail "Node.js $(node --version) is too old for Vite. Install 20.19, or 22.12 or newer, from https://nodejs.org."
}

links_statically() {
	local scratch status=0
	scratch=$(mktemp -d)
	printf '#include <stdio.h>\nint main(void) { return puts(""); }\n' |
		${CC:-gcc} -x c -static -o "$scratch/probe" - 2>/dev/null || status=1
	rm -r "$scratch"
	return $status
}

need_compiler() {
	have go || fail 'Go is missing. Install Go 1.26 or newer from https://go.dev/dl.'
	have git || fail 'git is missing. Install git 2.39 or newer.'
	if [[ $system == Darwin ]]; then
		xcode-select -p >/dev/null 2>&1 || fail 'The C compiler is missing. Run "xcode-select --install", then try again.'
	elif ! links_statically; then
		lack 'a C compiler with a static C library' 'gcc libc6-dev' 'gcc glibc-static' gcc
	fi
}

need_window() {
	need_compiler
	[[ $system == Darwin ]] || pkg-config --exists gtk+-3.0 webkit2gtk-4.1 2>/dev/null ||
		lack 'GTK and WebKit' 'pkg-config libgtk-3-dev libwebkit2gtk-4.1-dev' \
			'pkgconf-pkg-config gtk3-devel webkit2gtk4.1-devel' 'pkgconf gtk3 webkit2gtk-4.1'
}

need_browser() {
	if [[ -n ${CHROMIUM:-} ]] || have chromium-headless-shell; then return; fi
	# Debian has the headless shell, which is worth installing beside a whole browser: the tests take a third less time.
	if grep -qsx ID=debian /etc/os-release; then
		lack "Chromium's headless shell" chromium-headless-shell '' ''
	elif ! { have chromium || have chromium-browser || have google-chrome || [[ -d '/Applications/Google Chrome.app' ]]; }; then
		lack Chromium chromium chromium chromium google-chrome
	fi
}

need_lfs() {
	have git-lfs || lack 'Git LFS' git-lfs git-lfs git-lfs git-lfs
}

need_sandbox() {
	[[ $system != Linux ]] || have bwrap || lack bubblewrap bubblewrap bubblewrap bubblewrap
}

need_ssh() {
	have ssh && have ssh-keygen || lack ssh openssh-client openssh-clients openssh
	have sshd || [[ -x /usr/sbin/sshd ]] || lack sshd openssh-server openssh-server openssh
}

need_cluster() {
	need_vnc # for one of its images
	if [[ -n ${SPINNEY_TEST_KUBECONFIG:-} ]]; then
		have kubectl || fail 'kubectl is missing. Install it from https://kubernetes.io/docs/tasks/tools.'
		return
	fi
	[[ $manager == apt-get && $(id -u) == 0 && -d /sys/fs/cgroup/memory ]] ||
		fail 'The test cluster needs Debian or Ubuntu, root and cgroup v1.' 'Elsewhere, give the tests a cluster of your own: see docs/building.md.'
	have containerd && have ctr || lack containerd containerd '' ''
	have runc || [[ -x /usr/sbin/runc ]] || lack runc runc '' ''
	[[ -x /usr/lib/cni/bridge ]] || lack 'the CNI plugins' containernetworking-plugins '' ''
	{ have busybox && ! ldd "$(command -v busybox)" >/dev/null 2>&1; } || lack 'a static BusyBox' busybox-static '' ''
	have ip || lack iproute2 iproute2 '' ''
	have curl || lack curl curl '' ''
	have openssl || lack OpenSSL openssl '' ''
	need_kubernetes
}

# from_conda NAME VERSION OTHERWISE PACKAGE... installs into build/cache/NAME a server that Debian does not have.
from_conda() {
	local name=$1 version=$2 otherwise=$3 prefix
	prefix=$(cd "$(dirname "$0")" && pwd)/cache/$name
	if [[ -f $prefix/.installed-$version ]]; then return; fi
	have micromamba || fail "$name is missing, and so is micromamba, which would install it. Install that, or set" "$otherwise"
	echo "==> Installing $name $version into build/cache/$name"
	rm -rf "$prefix"
	micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "${@:4}"
	touch "$prefix/.installed-$version"
}

need_kubernetes() {
	local version=1.34.3
	[[ -n ${KUBERNETES_PROGRAMS:-} ]] || from_conda kubernetes $version \
		'KUBERNETES_PROGRAMS to a folder with etcd, kubectl, kubelet, kube-apiserver, kube-controller-manager and kube-scheduler.' \
		kubernetes-{server,node,client}==$version etcd
}

need_gitea() {
	local version=1.25.5
	[[ -n ${GITEA:-} ]] || from_conda gitea $version 'GITEA to the path of its program.' gitea==$version
}

need_vnc() {
	need_desktop
	have Xtigervnc || have Xvnc || lack TigerVNC tigervnc-standalone-server tigervnc-server-minimal tigervnc
	have x11vnc || lack x11vnc x11vnc x11vnc x11vnc
	have xmessage || lack xmessage x11-utils xmessage xorg-xmessage
	have xev || lack xev x11-utils xev xorg-xev
	have ss || lack ss iproute2 iproute iproute2
	have ffmpeg || lack FFmpeg ffmpeg ffmpeg-free ffmpeg
}

need_mingw() {
	have x86_64-w64-mingw32-gcc || lack 'MinGW' gcc-mingw-w64-x86-64-win32 mingw64-gcc mingw-w64-gcc mingw-w64
}

need_bus() {
	[[ $system != Linux ]] || have dbus-daemon || lack D-Bus dbus dbus-daemon dbus
}

need_desktop() {
	[[ $system == Linux ]] || fail 'These tests need Linux, for its namespaces and Xvfb.'
	have Xvfb || lack Xvfb xvfb xorg-x11-server-Xvfb xorg-server-xvfb
	have openbox || lack Openbox openbox openbox openbox
	have xdotool || lack xdotool xdotool xdotool xdotool
	need_bus
	have import || lack ImageMagick imagemagick ImageMagick imagemagick
}

check() {
	missing=()
	packages=()
	for need in "$@"; do "need_$need"; done
}

install() {
	local names="${packages[*]:-}" sudo='' command
	[[ $(id -u) == 0 ]] || sudo='sudo '
	case $manager in
	apt-get) command="${sudo}apt-get update -q; ${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $names" ;;
	dnf) command="${sudo}dnf install -y $names" ;;
	pacman) command="${sudo}pacman -S --needed --noconfirm $names" ;;
	brew) command="brew install $names" sudo='' ;;
	none) fail 'There is no apt-get, dnf or pacman here. Install those with your package manager, then try again.' ;;
	esac
	local by_hand=('Run this, then try again:' "    $command")
	if [[ -n $sudo ]]; then
		have sudo || fail 'That needs root, and there is no sudo. Run this as root, then try again:' "    ${command//sudo /}"
		[[ -t 0 ]] || sudo -n true 2>/dev/null || fail 'That needs root, and sudo has no terminal to ask for a password on.' "${by_hand[@]}"
	fi
	echo "==> Installing with: $command"
	bash -c "$command" || fail 'The installation failed.' "${by_hand[@]}"
}

list() {
	local joined
	printf -v joined '%s, ' "${missing[@]}"
	echo "${joined%, }"
}

check "$@"
((${#missing[@]} > 0)) || exit 0
echo "==> Missing: $(list)"
install
check "$@"
((${#missing[@]} == 0)) || fail "Still missing after the installation: $(list). See docs/building.md."
