# This sits beside redis.conf because kustomize reads no file above its own folder.
# The Secret named boonbane, with api-keys and redis-password, is yours to create.
# So is boonbane-admin, with BOONBANE_ADMIN_KEY, which the nightly backup needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - kubernetes/server.yaml
  - kubernetes/redis.yaml
  - kubernetes/backup.yaml

configMapGenerator:
  - name: boonbane-redis
    files: [redis.conf]
