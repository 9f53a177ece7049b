#!/bin/sh
# Gets OpenTofu and its local provider from conda-forge, for the terraform scenario's test.
# Where that cannot be done, the test skips and says so.
set -eu

# A Terraform that is already installed may have no way to get the provider, so it does not count.
if [ -d .tools/tofu/plugins ] || ! command -v micromamba >/dev/null; then
    exit 0
fi
echo "Fetching OpenTofu from conda-forge into .tools/tofu" >&2
micromamba create --quiet --yes --prefix "$PWD/.tools/tofu" --override-channels --channel conda-forge \
    opentofu terraform-provider-local >/dev/null || echo "Could not fetch OpenTofu." >&2
