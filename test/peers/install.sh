#!/usr/bin/env bash
# Installs Apache Kafka, Envoy and the libraries of the Java and Python peers in
# $CORRID_TOOLS/peers. Needs a JDK (17 or later), Maven and Python (3.11 or
# later). A part that is there already, from the same list of versions, is kept.
set -euo pipefail
cd "$(dirname "$0")"

die() {
	echo "test/peers/install.sh: $*" >&2
	exit 1
}

[[ ${CORRID_TOOLS:-} == /* ]] || die "set CORRID_TOOLS to the absolute path of a folder to install in"
for program in javac mvn python3; do
	command -v "$program" >/dev/null || die "$program is not on PATH"
done
peers=$CORRID_TOOLS/peers
mkdir -p "$peers"

jars() {
	mvn --quiet --batch-mode --file "$1" org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies \
		-DincludeScope=runtime -DoutputDirectory="$2"
}

packages() {
	python3 -m venv "$2"
	"$2/bin/pip" install --quiet --disable-pip-version-check --requirement "$1"
}

# install_part NAME LIST HOW. The copy of LIST is made last, so it marks a whole part.
install_part() {
	local list=$1/$2 dir=$peers/$1
	cmp -s "$list" "$peers/$list" && return
	echo "Installing $dir"
	rm -rf "$dir"
	"$3" "$list" "$dir"
	cp "$list" "$peers/$list"
}

ln -sfn "$(java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')" "$peers/jdk"
install_part kafka pom.xml jars
install_part spring pom.xml jars
install_part python requirements.txt packages
install_part envoy requirements.txt packages
