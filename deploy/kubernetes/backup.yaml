# A backup every night, kept for a week under the day's name, such as Mon.backup.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: boonbane-backup
spec:
  schedule: "17 4 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      activeDeadlineSeconds: 21600 # so that one stuck job does not block every later one
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            fsGroup: 65532
            fsGroupChangePolicy: OnRootMismatch # Otherwise each mount makes the backups readable by the group.
            seccompProfile:
              type: RuntimeDefault
          initContainers:
            - name: backup
              image: boonbane
              args: [backup, /backups/latest.backup]
              env:
                - name: BOONBANE_SERVER
                  value: http://boonbane:8080
                - name: BOONBANE_TOKEN
                  valueFrom:
                    secretKeyRef: {name: boonbane-admin, key: BOONBANE_ADMIN_KEY}
              volumeMounts:
                - {name: backups, mountPath: /backups}
              resources:
                requests: {cpu: 100m, memory: 64Mi}
                limits: {memory: 512Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
          containers:
            # Boonbane's image has no shell to tell the day. This runs only after a complete backup.
            - name: rotate
              image: busybox:1.37
              command: [sh, -ec, 'cd /backups; ln -f latest.backup "`date +%a`.backup"; rm -f .boonbane-*.partial']
              volumeMounts:
                - {name: backups, mountPath: /backups}
              resources:
                limits: {memory: 32Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
          volumes:
            - name: backups
              persistentVolumeClaim: {claimName: boonbane-backups}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: boonbane-backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
