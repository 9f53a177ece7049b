#!/bin/sh
# Runs OpenTofu or Terraform, whichever is installed, in the stand's scratch folder.
set -eu

program=$(command -v tofu || command -v terraform)
cp "$(dirname "$0")/main.tf" "$LAB_WORK"
cd "$LAB_WORK"
# The usual umask, so that the file's mode is the same on every machine.
umask 022
export CHECKPOINT_DISABLE=1 TF_IN_AUTOMATION=1

if [ ! -d .terraform ]; then
    # conda-forge puts providers beside the program, and then no registry is needed.
    plugins="$(dirname "$program")/../plugins"
    if [ -d "$plugins" ]; then
        "$program" init -no-color -plugin-dir="$plugins"
    else
        "$program" init -no-color
    fi
fi
exec "$program" "$@" -no-color -input=false
