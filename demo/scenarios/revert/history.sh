#!/bin/sh
# Keeps site.yml in a git repository in the stand's scratch folder.
#   history.sh commit FILE MESSAGE    commits that file as site.yml
#   history.sh revert                 undoes the last commit
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cd "$LAB_WORK"

# The user's own settings could ask for a signature, or run hooks.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_DIR="$LAB_WORK/.git"
export GIT_AUTHOR_NAME=lab GIT_COMMITTER_NAME=lab EMAIL=lab@example.invalid
git -c init.defaultBranch=main init --quiet

if [ "$1" = commit ]; then
    cp "$here/$2" site.yml
    git add site.yml
    git commit --quiet --message "$3"
else
    git revert --no-edit HEAD > /dev/null
fi
git log --format=%s
