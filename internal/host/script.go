package host

import "strings"

// One command does everything, so the user signs in once. The two ends take turns:
//
//	here:  the script, on one line
//	there: probe ID SYSTEM MACHINE    what program it has, if any, and what it needs
//	here:  ID, and a git pack that holds the program if the ID is another
//	there: hello JSON, after which the link begins; or one of the failures
//
// Each line from there starts with the marker, since a login may print anything.
const marker = "spinney-link "

// What the far end says.
const (
	saidProbe      = "probe"
	saidStarting   = "starting"
	saidRestarting = "restarting"
	saidHello      = "hello"
	saidFailed     = "failed" // with an api.Error
	saidNoGit      = "no-git"
	saidNoUpload   = "no-upload"
	saidNoRun      = "no-run"
)

// bootstrap is all that passes through the user's login shell, which may be fish or csh.
const bootstrap = `read -r script && eval "$script"`

// stampSuffix names the file beside the program that remembers its ID, so that it is not hashed for each link.
const stampSuffix = ".id"

// prepare needs nothing but sh and git: git makes the folder, takes the pack, checks it against the ID, and writes
// an executable file. That then checks itself and moves itself into place. uname and rm are used if they are there.
const prepare = `
say() { echo; echo "` + marker + `$*"; };
unset SPINNEY_ASKPASS;
case $home in /*) ;; *) home=$PWD/$home;; esac;
export SPINNEY_HOME="$home";
program=$home/` + Program + `;
stamp=$program` + stampSuffix + `;
command -v git >/dev/null || { say ` + saidNoGit + `; exit 1; };
cd /;
have=none;
if [ -x "$program" ] && [ -s "$stamp" ] && ! [ "$program" -nt "$stamp" ]; then read -r have <"$stamp";
elif [ -x "$program" ]; then have=$(git hash-object --no-filters --stdin <"$program") && echo "$have" >"$stamp"; fi;
platform=$(uname -sm 2>/dev/null) || {
	system=unknown; [ -d /System/Library ] && system=Darwin; [ -d /proc/self ] && system=Linux;
	platform="$system $(git version --build-options | while read -r key value; do [ "$key" = cpu: ] && echo "$value"; done)";
};
say ` + saidProbe + ` "${have:-none}" "$platform";
read -r want || exit 1;
if [ "$want" != "$have" ]; then
	stage=$home/bin/` + stagePrefix + `$$;
	fail() { rm -rf "$stage" 2>/dev/null; say "$1"; exit 1; };
	(
		umask 077;
		export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1 LC_ALL=C;
		plain() { git -c core.bigFileThreshold=1m -c core.attributesFile=/dev/null "$@"; };
		git init -q --template= --object-format=sha1 "$stage" && cd "$stage" &&
		plain index-pack --stdin &&
		plain update-index --add --cacheinfo "100755,$want,spinney" &&
		plain checkout-index -f spinney
	) >/dev/null || fail ` + saidNoUpload + `;
	"$stage/spinney" dial --install "$want" </dev/null || fail ` + saidNoRun + `;
fi;
exec "$program" dial $flags`

// script returns the line that bootstrap reads.
func script(home string, supervised bool) string {
	where := Quote(home)
	if home == "~" || strings.HasPrefix(home, "~/") {
		where = `"$HOME"` + Quote(home[1:])
	}
	flags := ""
	if supervised {
		flags = "--supervised"
	}
	return "home=" + where + "; flags=" + flags + ";" + strings.NewReplacer("\n", " ", "\t", "").Replace(prepare) + "\n"
}
