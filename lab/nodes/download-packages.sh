#!/bin/sh
# Makes a repository of the packages in packages.txt and all that they bring, and points apt at it.
# The first line of that file says whether the usual repositories stay: online or offline.
set -eu
wanted=$(dirname "$0")/packages.txt
repository=/usr/local/share/cm-lab/packages
mkdir -p "$repository/partial"
cd "$repository"

apt-get update --error-on=any
# One by one, since two of them may conflict. Ansible installs what a package recommends.
tail -n +2 "$wanted" | while read -r name; do
    apt-get install --yes --download-only --reinstall -o "Dir::Cache::archives=$repository" "$name"
done
rm -r lock partial
for file in *.deb; do
    plain=$(echo "$file" | tr -d %) # apt would read %3a in a file's name as a colon.
    [ "$file" = "$plain" ] || mv "$file" "$plain"
    dpkg-deb --field "$plain"
    printf 'Filename: ./%s\nSize: %s\n' "$plain" "$(stat -c %s "$plain")"
    printf 'SHA256: %s\n\n' "$(sha256sum < "$plain" | cut -d ' ' -f 1)"
done > Packages

if [ "$(head -n 1 "$wanted")" = offline ]; then
    # With these names the lab can tell a package that was not downloaded from a mistyped one.
    apt-cache pkgnames > all-names
    rm -f /etc/apt/sources.list.d/*
    : > /etc/apt/sources.list
fi
# apt takes a package from the first source that has it.
touch /etc/apt/sources.list
echo "deb [trusted=yes] file:$repository ./" | cat - /etc/apt/sources.list > sources.list
mv sources.list /etc/apt/sources.list
rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin
