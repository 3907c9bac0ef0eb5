#!/usr/bin/env bash
# Download the inputs of releases.toml, and run it. Arguments go to netage batch: try --plan first.
# NETAGE_MIRROR names another server with the same paths.
set -euo pipefail
cd "$(dirname "$0")/.."

netage fetch hgnc biogrid huri hint string GSE11882 --out data/ppi ${NETAGE_MIRROR:+--mirror "$NETAGE_MIRROR"}
netage fetch genage --out data/ground_truth ${NETAGE_MIRROR:+--mirror "$NETAGE_MIRROR"}
netage batch scripts/releases.toml "$@"
