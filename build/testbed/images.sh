#!/usr/bin/env bash
# Usage: images.sh FOLDER
# Writes the tests' images as Docker archives, from this machine's own programs. It needs no engine and no registry.
#   localhost/spinney-agent:test   BusyBox and git, and nothing of Spinney's
#   localhost/spinney-vnc:test     the same, with TigerVNC
#   localhost/spinney-pause:test   a pod's first process, with no shell
set -euo pipefail
mkdir -p "${1:?Usage: images.sh FOLDER}"
cd "$1"
case $(uname -m) in
aarch64) architecture=arm64 ;;
*) architecture=amd64 ;;
esac

# pack NAME CONFIG turns the folder NAME into NAME.tar.
pack() {
	tar --create --directory "$1" --owner=0 --group=0 --file layer.tar .
	printf '{"architecture": "%s", "os": "linux", "config": %s, "rootfs": {"type": "layers", "diff_ids": ["sha256:%s"]}}' \
		$architecture "$2" "$(sha256sum <layer.tar | cut -d ' ' -f 1)" >config.json
	printf '[{"Config": "config.json", "RepoTags": ["localhost/spinney-%s:test"], "Layers": ["layer.tar"]}]' "$1" >manifest.json
	tar --create --file "$1.tar" manifest.json config.json layer.tar
	rm -r "$1" manifest.json config.json layer.tar
}

umask 022
mkdir pause
${CC:-gcc} -Os -static -s -o pause/pause -x c - <<'END'
#include <signal.h>
#include <unistd.h>
static void leave(int signal) { _exit(0); }
int main(void) {
	signal(SIGTERM, leave);
	signal(SIGCHLD, SIG_IGN); /* which reaps orphans */
	for (;;) pause();
}
END
pack pause '{"Entrypoint": ["/pause"], "User": "65535:65535"}'

mkdir -p agent/{bin,etc,tmp,usr/bin,usr/share/git-core/templates}
chmod 1777 agent/tmp
cp "$(command -v busybox)" agent/bin/
for applet in $(busybox --list); do [[ $applet == busybox ]] || ln -s busybox "agent/bin/$applet"; done
git=$(git --exec-path)/git
mapfile -t libraries < <({ ldd "$git" && ldd "$git-remote-http"; } | grep -o '/[^ ]*' | sort -u)
cp --dereference --parents "$git" "$git-remote-http" "${libraries[@]}" agent/
ln -s "$git" agent/usr/bin/git
# Like many stock images, it is made for root, and knows no other user.
echo 'root:x:0:0::/root:/bin/sh' >agent/etc/passwd

cp --archive agent vnc
vnc=$(command -v Xtigervnc || command -v Xvnc)
mapfile -t libraries < <(ldd "$vnc" /usr/bin/xkbcomp | grep -oP '/\S+(?= \(0x)' | sort -u)
cp --dereference --parents --recursive "$vnc" /usr/bin/xkbcomp /usr/share/X11/xkb "${libraries[@]}" vnc/
for image in agent vnc; do pack $image '{"Cmd": ["/bin/sh"], "Env": ["PATH=/usr/bin:/bin"]}'; done
