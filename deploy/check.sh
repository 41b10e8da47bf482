#!/usr/bin/env bash
# Checks the manifests with docker-compose and kustomize, which must be on PATH.
# It needs no container engine and no cluster. `go test ./deploy` runs what they describe.
set -euo pipefail
cd "$(dirname "$0")"

fail() {
  echo "deploy/check.sh: $1" >&2
  exit 1
}

compose() { docker-compose --env-file /dev/null -f compose.yaml -f compose.backup.yaml --profile backup config --quiet; }

export BOONBANE_API_KEY=only-for-this-check BOONBANE_ADMIN_KEY=only-for-this-check REDIS_PASSWORD=only-for-this-check
compose
for secret in BOONBANE_API_KEY BOONBANE_ADMIN_KEY REDIS_PASSWORD; do
  if (unset "$secret" && compose 2>/dev/null); then
    fail "the Compose files have a default for $secret"
  fi
done

manifests=$(kustomize build .)
if grep -q '^kind: Secret$' <<<"$manifests"; then
  fail "the Kubernetes manifests hold a Secret"
fi
# Once as the ConfigMap's name, and once where Redis mounts it.
if [[ $(grep -cE 'name: boonbane-redis-[a-z0-9]{10}$' <<<"$manifests") != 2 ]]; then
  fail "Redis does not mount the ConfigMap made from redis.conf"
fi

# Docker anchors every pattern at the root, which Git does only after a leading slash.
dropped=$(git -C .. ls-files --cached --ignored --exclude-from=<(sed -E '/^#/d; s|^(!?)|\1/|' ../.dockerignore))
if [[ -n $dropped ]]; then
  fail "the image's version would end in +dirty, since .dockerignore drops tracked files: $dropped"
fi

echo "The Compose file and the Kubernetes manifests are well formed, and hold no secret."
