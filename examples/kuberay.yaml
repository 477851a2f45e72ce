# A Ray cluster for scanner on KubeRay. It has not been run.
#
# Build an image that holds git, scanner with the `postgres` extra, `ray[default]`, which KubeRay's probes call, and
# the ray_bootstrap_config.yaml that docs/deployment.md describes. Then:
#
#   kubectl exec HEAD_POD -- scanner run --org acme --ray-address auto --cache-dir /cache
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: scanner
spec:
  rayVersion: "2.61.0"  # the image's; without it the probes need wget
  headGroupSpec:
    rayStartParams: {num-cpus: "0"}  # leaves the head to the driver
    template:
      spec:
        containers:
          - name: ray-head
            image: scanner:0.1.0
            envFrom:
              - secretRef: {name: scanner-driver}  # GITHUB_TOKEN and SCANNER_DB
            env: &token  # not envFrom, which KubeRay does not give to a worker's init container
              - {name: RAY_AUTH_MODE, value: token}
              - {name: RAY_AUTH_TOKEN, valueFrom: {secretKeyRef: {name: scanner-ray, key: token}}}
            resources:
              limits: {cpu: "4", memory: 16Gi}
            volumeMounts: [{name: cache, mountPath: /cache}]
        volumes:
          - name: cache  # the stored extractions, which should outlive the pod
            persistentVolumeClaim: {claimName: scanner-cache}
  workerGroupSpecs:
    - groupName: cpu
      replicas: 2
      minReplicas: 2
      maxReplicas: 2
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: ray-worker
              image: scanner:0.1.0
              env: *token
              resources:
                limits: {cpu: "4", memory: 8Gi}
              volumeMounts: [{name: cache, mountPath: /cache}]
          volumes:
            - name: cache  # clones
              emptyDir: {}
