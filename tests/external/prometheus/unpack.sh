#!/bin/sh
# Puts Debian's prometheus and promtool in .tools/bin. Installing the package would
# start a service, enable it at boot and perhaps collide with a Prometheus of your own.
# Unpacking it runs none of its scripts and changes nothing outside the project.
set -eu

tools=$PWD/.tools/bin
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Before Debian 13, promtool is part of the prometheus package.
for program in prometheus promtool; do
    [ ! -e "usr/bin/$program" ] || continue
    apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$program"
    dpkg-deb --extract "$program"_*.deb .
done
mkdir -p "$tools"
mv usr/bin/prometheus usr/bin/promtool "$tools"
echo "setup: unpacked prometheus and promtool into .tools/bin"
