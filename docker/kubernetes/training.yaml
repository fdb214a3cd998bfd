# A trainer and any number of workers. See docs/clusters.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shoal-training}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: shoal-trainer}
spec:
  clusterIP: None
  selector: {app: shoal-training, role: trainer}
  ports: [{port: 5551}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: shoal-trainer}
spec:
  backoffLimit: 50
  template:
    metadata:
      labels: {app: shoal-training, role: trainer}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: trainer
          image: shoal
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          args:
            - trainer
            - ddpg
            - surround
            - --out=runs/policy.model
            - --listen=tcp://0.0.0.0:5551
            - --key=/keys/trainer.key
          readinessProbe: &tcp-probe
            tcpSocket: {port: 5551}
            periodSeconds: 3
            failureThreshold: 5
          livenessProbe: *tcp-probe
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {cpu: "2", memory: 4Gi}
          volumeMounts:
            - {name: key, mountPath: /keys, readOnly: true}
            - {name: runs, mountPath: /work/runs}
      volumes:
        - {name: key, secret: {secretName: shoal-trainer, defaultMode: 0440}}
        - {name: runs, persistentVolumeClaim: {claimName: shoal-training}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: shoal-worker}
spec:
  parallelism: 8
  backoffLimit: 50
  template:
    metadata:
      labels: {app: shoal-training, role: worker}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: shoal
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          args: [worker, "--connect=tcp://shoal-trainer:5551", --key=/keys/worker.key]
          resources:
            requests: {cpu: "1", memory: 16Mi}
            limits: {cpu: "1", memory: 512Mi}
          volumeMounts:
            - {name: key, mountPath: /keys, readOnly: true}
      volumes:
        - {name: key, secret: {secretName: shoal-worker, defaultMode: 0440}}
