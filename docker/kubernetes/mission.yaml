# One mission. The agents' parallelism must equal the vehicle count. See docs/clusters.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shoal-mission}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: shoal-world}
spec:
  clusterIP: None
  selector: {app: shoal-mission, role: world}
  ports: [{port: 5550}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: shoal-world}
spec:
  backoffLimit: 50
  template:
    metadata:
      labels: {app: shoal-mission, role: world}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: world
          image: shoal
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          command: [run-or-resume]
          args:
            - runs/mission
            - mission
            - --set=vehicles.0.count=12
            - --listen=tcp://0.0.0.0:5550
            - --key=/keys/world.key
          readinessProbe: &status-probe
            exec: {command: [shoal, ctl, --run, runs/mission, status]}
            periodSeconds: 3
            timeoutSeconds: 15
            failureThreshold: 5
          livenessProbe: *status-probe
          resources:
            requests: {cpu: 500m, memory: 64Mi}
            limits: {cpu: "2", memory: 2Gi}
          volumeMounts:
            - {name: key, mountPath: /keys, readOnly: true}
            - {name: runs, mountPath: /work/runs}
      volumes:
        - {name: key, secret: {secretName: shoal-world, defaultMode: 0440}}
        - {name: runs, persistentVolumeClaim: {claimName: shoal-mission}}
---
# A participant exits when its connection to the world times out, so it needs no probe.
apiVersion: batch/v1
kind: Job
metadata: {name: shoal-coordinator}
spec:
  backoffLimit: 50
  template:
    metadata:
      labels: {app: shoal-mission, role: coordinator}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: coordinator
          image: shoal
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          args: [coordinator, "--connect=tcp://shoal-world:5550", --key=/keys/coordinator.key]
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {cpu: "1", memory: 128Mi}
          volumeMounts:
            - {name: key, mountPath: /keys, readOnly: true}
      volumes:
        - {name: key, secret: {secretName: shoal-coordinator, defaultMode: 0440}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: shoal-agent}
spec:
  parallelism: 12
  backoffLimit: 50
  template:
    metadata:
      labels: {app: shoal-mission, role: agent}
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agent
          image: shoal
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          args: [agent, "--connect=tcp://shoal-world:5550", --key=/keys/agent.key]
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {cpu: "1", memory: 128Mi}
          volumeMounts:
            - {name: key, mountPath: /keys, readOnly: true}
      volumes:
        - {name: key, secret: {secretName: shoal-agent, defaultMode: 0440}}
