# One run on Kubernetes, with the driver in this Job's pod. docs/how-to/run-on-a-cluster.md tells what to fill in.
apiVersion: v1
kind: ServiceAccount
metadata: {name: isogloss}
---
# The driver makes its executors and their settings, and at its end deletes whatever bears its label.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: isogloss}
rules:
  - apiGroups: [""]
    resources: [pods, configmaps, services, persistentvolumeclaims]
    verbs: [create, get, list, watch, patch, update, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: isogloss}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: isogloss}
subjects: [{kind: ServiceAccount, name: isogloss}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: isogloss}
spec:
  # Each try goes on where the last one ended.
  backoffLimit: 2
  template:
    spec:
      serviceAccountName: isogloss
      restartPolicy: Never
      containers:
        - name: driver
          image: &image IMAGE
          resources: {requests: {cpu: 1, memory: 8Gi}}
          envFrom: [{secretRef: {name: isogloss, optional: true}}]
          env:
            - {name: EXECUTOR_IMAGE, value: *image}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
          args:
            - spark-submit
            - --master=k8s://https://kubernetes.default.svc
            - --properties-file=/opt/isogloss/conf/spark-kubernetes.properties
            - --conf=spark.kubernetes.container.image=$(EXECUTOR_IMAGE)
            - --conf=spark.kubernetes.namespace=$(NAMESPACE)
            # Executors cannot resolve a pod's name.
            - --conf=spark.driver.host=$(POD_IP)
            # They are deleted with this pod.
            - --conf=spark.kubernetes.driver.pod.name=$(POD_NAME)
            - /opt/isogloss/jobs/pipeline.py
            - s3://BUCKET/dumps
            - --out=s3://BUCKET/study
