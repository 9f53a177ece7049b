#!/bin/sh
# Runs OpenTofu or Terraform, whichever is installed, in the stand's scratch folder.
set -eu

program=$(command -v tofu || command -v terraform)
cp "$(dirname "$0")/main.tf" "$LAB_WORK"
cd "$LAB_WORK"
# The usual umask, so that the file's mode is the same on every machine.
umask 022
export CHECKPOINT_DISABLE=1 TF_IN_AUTOMATION=1

if [ ! -e .terraform.lock.hcl ]; then
    # conda-forge puts providers beside the program, and then no registry is needed.
    plugins="$(dirname "$program")/../plugins"
    [ -d "$plugins" ] || plugins=
    # 69 tells the lab that something is missing, rather than that the experiment went wrong.
    "$program" init -no-color ${plugins:+"-plugin-dir=$plugins"} || exit 69
fi
exec "$program" "$@" -no-color -input=false
