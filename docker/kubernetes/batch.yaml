# A batch in eight shards. The last to finish writes runs.csv and report.html. See docs/studies.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shoal-batch}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: shoal-batch}
spec:
  completionMode: Indexed
  completions: 8 # Must equal the shard count in --shard.
  parallelism: 8
  backoffLimit: 50
  # A replacement pod resumes its shard. Exit status 2 means invalid input, so it is not retried.
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {operator: In, values: [2]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    metadata:
      labels: {app: shoal-batch}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: shard
          image: shoal
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Kubernetes completion indices start at 0, and shard numbers at 1.
          command: [sh, -c, 'exec shoal "$@" --shard "$((JOB_COMPLETION_INDEX + 1))/8"', sh]
          args:
            - batch
            - mission
            - --seeds=1-1000
            - --sweep=channel.loss=0,0.5,0.7,0.8,0.9,0.95
            - --jobs=2 # The default is the node's core count, which ignores the CPU limit.
            - --out=runs/loss
          resources:
            requests: {cpu: "2", memory: 64Mi}
            limits: {cpu: "2", memory: 1Gi}
          volumeMounts:
            - {name: runs, mountPath: /work/runs}
      volumes:
        - {name: runs, persistentVolumeClaim: {claimName: shoal-batch}}
